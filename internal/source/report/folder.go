package report

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/sys/datadir"
)

const (
	runSuffix = ".json"
	logSuffix = ".jsonl"
	// lockWait bounds how long a report waits for the others.
	lockWait = 5 * time.Second
)

var errDamaged = errors.New("not a run file")

// folder holds a log for each session, named after its id. Whoever writes in it holds its lock.
type folder string

func folderIn(data string) folder { return folder(filepath.Join(data, "reports")) }

func (f folder) log(id string) string { return filepath.Join(string(f), id+logSuffix) }

// runs holds a run file for each session that is running, or whose end the daemon has yet to store.
func (f folder) runs() string { return filepath.Join(string(f), "runs") }

func (f folder) locked(ctx context.Context, wait time.Duration, work func() error) error {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	lock := flock.New(filepath.Join(string(f), "lock"))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	defer func() { _ = lock.Close() }()
	return work()
}

// list returns the paths of the run files, in order.
func (f folder) list() (paths []string, _ error) {
	entries, err := os.ReadDir(f.runs())
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), runSuffix) && entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(f.runs(), entry.Name()))
		}
	}
	return paths, unlessGone(err)
}

func readRun(path string) (*run, error) {
	data, err := agent.ReadFile(path, agent.MaxStateFile)
	if err != nil {
		return nil, err
	}
	r := &run{}
	if json.Unmarshal(data, r) != nil || !isID(r.ID) || len(r.Trail) == 0 || r.Steps < len(r.Trail) {
		return nil, errDamaged
	}
	return r, nil
}

func isID(id string) bool {
	return strings.HasPrefix(id, session.ReportPrefix) && !strings.ContainsFunc(id, func(c rune) bool { return !inID(c) })
}

// save writes a run file. If the rate allows, or the run is over, its held step is taken and logged.
func (f folder) save(path string, r *run) error {
	var taken *step
	if now := session.Now(); r.Held != nil && (r.mayStep(now) || r.over()) {
		taken = new(r.take(now))
	}
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	draft := filepath.Join(string(f), "draft")
	if os.WriteFile(draft, data, 0o600) != nil {
		// The disk may be full, so take the data folder's reserve and try again.
		datadir.Dir(filepath.Dir(string(f))).FreeReserve()
		if err := os.WriteFile(draft, data, 0o600); err != nil {
			return err
		}
	}
	if err := sys.Replace(draft, path); err != nil || taken == nil || taken.Unlogged {
		return err
	}
	return f.appendLine(r, *taken)
}

// prune deletes the files of the sessions that are over, and were last written before limit.
func (f folder) prune(limit time.Time) {
	isOld := func(path string) bool {
		info, err := os.Lstat(path)
		return err == nil && info.ModTime().Before(limit)
	}
	paths, err := f.list()
	if err != nil {
		return // the next round tries again, as it does for a file that stays
	}
	var needed []string
	for _, path := range paths {
		switch r, err := readRun(path); {
		case isOld(path) && (errors.Is(err, errDamaged) || err == nil && r.over()):
			_ = os.Remove(path)
		case err == nil:
			needed = append(needed, f.log(r.ID))
		}
	}
	entries, _ := os.ReadDir(string(f))
	for _, entry := range entries {
		if path := filepath.Join(string(f), entry.Name()); strings.HasSuffix(path, logSuffix) && isOld(path) && !slices.Contains(needed, path) {
			_ = os.Remove(path)
		}
	}
}

// Remove takes the text of these sessions out of the reports in a data folder. One that still
// runs is treated from then on as one in an excluded folder: only its status shows.
func Remove(ctx context.Context, dataDir string, sessionIDs ...string) error {
	f := folderIn(dataDir)
	ids := slices.DeleteFunc(slices.Clone(sessionIDs), func(id string) bool { return !isID(id) })
	if len(ids) == 0 {
		return nil
	}
	err := f.locked(ctx, lockWait, func() error {
		paths, err := f.list()
		for _, path := range paths {
			if r, unread := readRun(path); unread == nil && slices.Contains(ids, r.ID) {
				r.Removed = session.Now()
				r.conceal()
				err = errors.Join(err, f.save(path, r))
			}
		}
		for _, id := range ids {
			err = errors.Join(err, unlessGone(os.Remove(f.log(id))))
		}
		return err
	})
	if unlessGone(err) != nil {
		return fmt.Errorf("remove reports: %w", err)
	}
	return nil
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
