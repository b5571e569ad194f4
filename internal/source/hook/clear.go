package hook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// Exclude gives the hooks the key to seal for, and clears what they have recorded of the
// directories that are excluded. Call it before Run, once the hooks know those directories.
func (f *Feed) Exclude(ctx context.Context, excluded func(directory string) bool) error {
	dir := folder(f.Dir)
	err := errors.Join(f.publishKey(), dir.clear(ctx, func(says *session.Observation) bool { return excluded(says.Directory) }, nil))
	if err != nil {
		return fmt.Errorf("keep excluded folders out of %s: %w", dir, err)
	}
	return nil
}

func (f *Feed) publishKey() error {
	private, public, err := newKeys()
	if err != nil {
		return err
	}
	f.key = private
	if err := os.MkdirAll(f.Dir, 0o700); err != nil {
		return err
	}
	return writeJSON(folder(f.Dir).keyFile(), public)
}

// clear conceals the sessions that match, in every process file and ask file. mark, if
// set, also changes each process file that has one.
func (f folder) clear(ctx context.Context, match func(*session.Observation) bool, mark func(*processFile)) error {
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	pids := map[int]bool{}
	for _, entry := range entries {
		// A lock counts too: the hook that holds it may be about to write a first process file.
		name, _, isProcessFile := strings.Cut(entry.Name(), processSuffix)
		if pid, notPID := strconv.Atoi(name); isProcessFile && notPID == nil {
			pids[pid] = true
		} else {
			f.dropAbandoned(entry)
		}
	}
	for pid := range pids {
		err = errors.Join(err, f.locked(ctx, pid, func(path string) error { return f.clearProcessFile(path, match, mark) }))
	}
	return err
}

func (f folder) clearProcessFile(path string, match func(*session.Observation) bool, mark func(*processFile)) error {
	_ = os.Remove(path + newSuffix) // only a hook that was killed leaves one
	pf, err := readProcessFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, agent.ErrNotRegular):
		return nil
	case err != nil && pf != nil: // it is torn, and could be any session's
		return os.Remove(path)
	case err != nil:
		return err
	}
	daemon := f.daemonKey()
	offers, found := pf.conceal(daemon, match)
	if !found {
		return nil
	}
	if mark != nil {
		mark(pf)
	}
	for _, id := range offers {
		if s, p := f.askFile(id), (postedAsk{}); s.read(askSuffix, &p) == nil && !p.Concealed {
			err = errors.Join(err, writeJSON(s.file(askSuffix), p.conceal(daemon)))
		}
	}
	return errors.Join(err, writeJSON(path, pf))
}

// dropAbandoned removes an ask or answer file that nobody will read. Such a file does not name its session.
func (f folder) dropAbandoned(entry fs.DirEntry) {
	name := strings.TrimSuffix(entry.Name(), newSuffix)
	suffix := filepath.Ext(name)
	info, err := entry.Info()
	if err != nil || !isAskSuffix(suffix) {
		return
	}
	// An answer is abandoned once it is too old to be taken, and an ask once its hook has died.
	late, p := session.Now().Add(-2*takeTime) > session.TimeOf(info.ModTime()), postedAsk{}
	if entry.Name() == name && suffix == askSuffix && f.askFile(strings.TrimSuffix(name, suffix)).read(askSuffix, &p) == nil {
		late = !p.Waiter.Alive()
	}
	if late {
		_ = os.Remove(filepath.Join(string(f), entry.Name())) // the next start tries again
	}
}
