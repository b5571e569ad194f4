package codex

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// lockFolder reads the locks that Codex holds on the threads it has loaded. A
// lock's file outlives kill -9, but the lock does not.
type lockFolder struct {
	dir  string
	held map[string]session.Observation // by path
}

func newLockFeed(dir string) agent.Feed {
	folder := &lockFolder{dir: dir}
	return &agent.FolderFeed{Label: "codex locks", Dir: dir, Read: folder.read, Silent: true}
}

func (l *lockFolder) read() ([]session.Observation, error) {
	entries, err := os.ReadDir(l.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".lock") && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(l.dir, name))
		}
	}
	var holders map[string]int
	if len(paths) > 0 {
		if holders, err = proc.LockHolders(paths); err != nil {
			return nil, err
		}
	}
	var all []session.Observation
	held := map[string]session.Observation{}
	for _, path := range paths {
		pid, locked := holders[path]
		if !locked {
			continue
		}
		says, known := l.held[path]
		if !known || says.PID != pid {
			says = observeLock(path, pid)
		}
		held[path] = says
		all = append(all, says)
	}
	l.held = held
	return all, nil
}

func observeLock(path string, pid int) session.Observation {
	// The lock was taken no earlier than its file was made or its holder began.
	since := proc.StartedAt(pid)
	if info, err := os.Stat(path); err == nil && info.ModTime().After(since) {
		since = info.ModTime()
	}
	id := session.Clean(strings.TrimSuffix(filepath.Base(path), ".lock"))
	says := session.Observation{
		SessionID: id, Source: session.SourceProcess, Holder: id, HeldSince: max(session.TimeOf(since), 0),
		Status: session.Unknown, Client: Name, PID: pid,
		Tentative: true, // it may be a subagent's, or a thread's that will never be written
	}
	holder := agent.Caller{Args: proc.Args(pid)}
	says.MissesPermissions = !holder.Given(headless...)
	if !slices.Contains(holder.Args, sharedServer) {
		says.Terminal = session.TerminalOf(proc.Getenv(pid))
	}
	return says
}
