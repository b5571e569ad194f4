package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// Forgotten is a file that names the sessions which were deleted and the devices which were
// revoked, so that no older database brings one back. It only grows. The zero value keeps nothing.
type Forgotten struct {
	path string

	mu       sync.Mutex
	facts    map[fact]bool
	censuses []fact
}

// fact is one line of the file. Its JSON is a stored format.
type fact struct {
	Deleted string `json:"deleted,omitempty"` // a session
	Revoked string `json:"revoked,omitempty"` // a device
	Exempt  string `json:"exempt,omitempty"`  // a device that no census speaks of

	// A census says that of the devices which a history had paired by a time, all but some were revoked.
	CensusOf string       `json:"census_of,omitempty"`
	TakenAt  session.Time `json:"taken_at,omitempty"`
	Devices  string       `json:"devices,omitempty"` // separated by spaces
}

// OpenForgotten reads the file at path, which need not exist.
func OpenForgotten(path string) (*Forgotten, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the record of deletions: %w", err)
	}
	f := &Forgotten{path: path, facts: map[fact]bool{}}
	for line := range bytes.Lines(data) {
		var one fact
		if json.Unmarshal(line, &one) == nil { // a crash may have torn it
			f.takeLocked(one)
		}
	}
	return f, nil
}

func (f *Forgotten) takeLocked(one fact) {
	if one.CensusOf != "" && !f.facts[one] {
		f.censuses = append(f.censuses, one)
	}
	f.facts[one] = true
}

// Add writes down all that another file says.
func (f *Forgotten) Add(other *Forgotten) error { return f.add(other.all()...) }

// add returns once the facts are on the disk.
func (f *Forgotten) add(facts ...fact) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	facts = slices.DeleteFunc(facts, func(one fact) bool { return f.facts[one] })
	if len(facts) == 0 || f.path == "" {
		return nil
	}
	lines := bytes.NewBufferString("\n") // it ends a line that is torn
	for _, one := range facts {
		if err := json.NewEncoder(lines).Encode(one); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines.Bytes())
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	sys.SyncFolder(filepath.Dir(f.path))
	for _, one := range facts {
		f.takeLocked(one)
	}
	return nil
}

// note is add for facts that the database has too, and that a full disk must not hold up.
// Reconcile tries again.
func (f *Forgotten) note(facts ...fact) {
	if err := f.add(facts...); err != nil {
		slog.Error("a deletion or a revocation is not written down outside the database yet", "error", err)
	}
}

func (f *Forgotten) all() []fact {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Collect(maps.Keys(f.facts))
}

func (f *Forgotten) has(one fact) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.facts[one]
}

// Deleted reports whether the user has deleted a session.
func (f *Forgotten) Deleted(sessionID string) bool { return f.has(fact{Deleted: sessionID}) }

// Sessions returns the ids of those that the user has deleted.
func (f *Forgotten) Sessions() (ids []string) {
	for _, one := range f.all() {
		if one.Deleted != "" {
			ids = append(ids, one.Deleted)
		}
	}
	return ids
}

// Revoked reports whether a device has been revoked.
func (f *Forgotten) Revoked(deviceID string) bool { return f.has(fact{Revoked: deviceID}) }

// missed reports whether a census of a history shows that a device was revoked.
func (f *Forgotten) missed(history, deviceID string, pairedAt session.Time) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !f.facts[fact{Exempt: deviceID}] && slices.ContainsFunc(f.censuses, func(c fact) bool {
		return c.CensusOf == history && pairedAt <= c.TakenAt && !slices.Contains(strings.Fields(c.Devices), deviceID)
	})
}
