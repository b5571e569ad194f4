package copilot

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"whowaits/internal/sys/proc"
)

const (
	// freshTime is how long a modification time proves nothing: two changes can share
	// one, and a process takes its lock a moment after it has made the file.
	freshTime = 3 * time.Second
	// sweepGap is the least time between two looks at all the sessions' folders, of which there may be thousands.
	sweepGap = time.Second
	// manyFolders is how many there must be for that to matter.
	manyFolders = 200
)

// lock is a process's claim on a session: the file inuse.PID.lock in the session's folder.
type lock struct {
	path    string
	process proc.Identity
	taken   time.Time
}

// held reports whether the process still has the session. The file outlives kill -9.
func (l *lock) held() bool {
	_, err := os.Lstat(l.path)
	return !errors.Is(err, fs.ErrNotExist) && l.process.Alive()
}

// lockFinder finds the locks that are new. No one file lists them, so it looks at
// every session's folder, but only after a sign that Copilot CLI is at work.
type lockFinder struct {
	home    string
	settled map[string]time.Time // the files and folders that were last seen at rest, by path
	swept   time.Time
	due     bool
}

// changed reports whether a file may be other than at the last call.
func (f *lockFinder) changed(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.ModTime().Equal(f.settled[path]) {
		return false
	}
	if time.Since(info.ModTime()).Abs() > freshTime {
		f.settled[path] = info.ModTime()
	}
	return true
}

// find returns the held locks in the folders that have changed.
func (f *lockFinder) find() (found []lock, err error) {
	// A headless process that resumes a session touches only the last of these.
	for _, sign := range []string{sessionsFolder, openSessionsFile, "session-store.db-wal"} {
		f.due = f.changed(filepath.Join(f.home, sign)) || f.due
	}
	if !f.due || time.Since(f.swept) < sweepGap && len(f.settled) > manyFolders {
		return nil, nil
	}
	root := filepath.Join(f.home, sessionsFolder)
	entries, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f.due, f.swept = false, time.Now()
	for _, entry := range entries {
		folder := filepath.Join(root, entry.Name())
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && f.changed(folder) {
			found = append(found, locksIn(folder)...)
		}
	}
	return found, nil
}

func locksIn(folder string) (held []lock) {
	entries, _ := os.ReadDir(folder) // one that cannot be read is the history's to report
	for _, entry := range entries {
		number, named := strings.CutPrefix(entry.Name(), "inuse.")
		number, ended := strings.CutSuffix(number, ".lock")
		pid, err := strconv.Atoi(number)
		if !named || !ended || err != nil {
			continue
		}
		if l, ok := readLock(filepath.Join(folder, entry.Name()), pid); ok {
			held = append(held, l)
		}
	}
	return held
}

// readLock reports whether a lock is held, and by whom. The process keeps a flock on inuse.PID.hold
// beside it, which ends with the process. Without that, a process that is younger than the file has only reused the pid.
func readLock(path string, pid int) (l lock, held bool) {
	info, err := os.Stat(path)
	if err != nil {
		return l, false
	}
	hold := strings.TrimSuffix(path, ".lock") + ".hold"
	_, missing := os.Stat(hold)
	holders, err := proc.LockHolders([]string{hold})
	if missing == nil && err == nil {
		var holder int
		holder, held = holders[hold]
		pid = cmp.Or(holder, pid) // they differ if it runs in a container
	} else {
		held = proc.Identity{PID: pid, AliveAt: info.ModTime()}.Alive()
	}
	process, running := proc.Identify(pid)
	return lock{path: path, process: process, taken: info.ModTime()}, held && running
}
