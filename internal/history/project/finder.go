// Package project finds the repository that each session ran in, and has that stored.
//
// It reads git's own files, and runs no program. Each folder is read on a goroutine of its own,
// so that one on a dead mount holds up only those who choose to wait for it.
package project

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// ourWorktrees is where whowaits makes worktrees, in any folder of a repository.
const ourWorktrees = ".worktrees"

// patience is how long Soon waits for a folder, counted from when it was first asked for.
const patience = 100 * time.Millisecond

// Finder finds the places of this machine's folders.
type Finder struct {
	home           string
	agentWorktrees []string
	stat           func(path string) (os.FileInfo, error)
	turns          sync.Map   // a *sync.Mutex for each path; see reach
	finished       sys.Signal // raised when a reading ends

	mu       sync.Mutex
	readings map[string]*reading
}

// reading is one look at a folder. Its results are set once done is closed.
type reading struct {
	began time.Time
	done  chan struct{}

	place session.Place // zero if the folder is gone, and its path does not tell
	// Of a folder that is gone: the nearest one above it that is not, and that one's project, if it is in a repository.
	nearest, around string
}

// NewFinder returns a Finder for the user with this home folder. agentWorktrees are where
// agents make worktrees, as paths with slashes from the top of a repository.
func NewFinder(home string, agentWorktrees []string) *Finder {
	return &Finder{
		home: canonical(home), agentWorktrees: agentWorktrees, stat: os.Stat,
		finished: sys.NewSignal(), readings: map[string]*reading{},
	}
}

// Find returns the place of a session that began in dir at since. It is zero if it cannot be told, or if ctx ends first.
func (f *Finder) Find(ctx context.Context, dir string, since session.Time) session.Place {
	r := f.read(dir, since)
	select {
	case <-r.done:
	case <-ctx.Done():
	}
	if !r.isDone() {
		return session.Place{}
	}
	return r.place
}

// Soon starts a Find, and returns a function that waits for it only as long as a sound disk needs.
func (f *Finder) Soon(dir string, since session.Time) func(context.Context) session.Place {
	deadline := f.read(dir, since).began.Add(patience)
	return func(ctx context.Context) session.Place {
		ctx, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		return f.Find(ctx, dir, 0)
	}
}

// read returns the reading of dir, which may be under way. A folder is read once, and again
// only for a session that began later: the path may be another repository's by then.
func (f *Finder) read(dir string, since session.Time) *reading {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := f.readings[dir]; r != nil && (!r.isDone() || session.TimeOf(r.began) > since) {
		return r
	}
	r := &reading{began: time.Now(), done: make(chan struct{})}
	f.readings[dir] = r
	go func() {
		f.fill(r, dir)
		close(r.done)
		f.finished.Raise()
	}()
	return r
}

func (r *reading) isDone() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func (f *Finder) fill(r *reading, dir string) {
	if !filepath.IsAbs(dir) { // it is another system's path, or none
		r.place.Project = dir
		return
	}
	path := filepath.Clean(dir)
	r.nearest = f.reach(path)
	place, found := f.placeOf(r.nearest)
	switch {
	case r.nearest != path:
		r.place, r.around = f.placeByName(path, r.nearest, place), place.Project
	case found:
		r.place = place
	default:
		r.place.Project = dir
	}
}

// reach returns path or else the nearest folder above it that can be reached. It goes from the
// root down, with one call at a time for each step, so a dead mount holds one thread in all.
func (f *Finder) reach(path string) string {
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	if nearest := f.reach(parent); nearest != parent {
		return nearest
	}
	turn, _ := f.turns.LoadOrStore(path, new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()
	if info, err := f.stat(path); err != nil || !info.IsDir() {
		return parent
	}
	return path
}

// placeOf returns the place of a folder that exists, if it is in a repository. One at or above
// the home folder, as for dotfiles, would make one project of everything, so it counts only for its own top.
func (f *Finder) placeOf(dir string) (session.Place, bool) {
	resolved := canonical(dir)
	for top := resolved; top == resolved || !sys.Within(f.home, top); top = filepath.Dir(top) {
		if r, found := repositoryAt(top); found {
			if spelled, ok := strings.CutSuffix(dir, resolved[len(top):]); ok && canonical(spelled) == top {
				r.top = spelled
			}
			return session.Place{Project: r.main, Worktree: r.top}, true
		}
		if top == filepath.Dir(top) {
			break
		}
	}
	return session.Place{}, false
}

// placeByName returns the place of a folder that is gone, if it lay where only worktrees are
// made. nearest is what is left of its path, and around is the place of that.
func (f *Finder) placeByName(path, nearest string, around session.Place) session.Place {
	for top := path; top != nearest; top = filepath.Dir(top) {
		parent := filepath.Dir(top)
		if filepath.Base(parent) == ourWorktrees && f.owns(around, filepath.Dir(parent), nearest) {
			return session.Place{Project: around.Project, Worktree: top}
		}
		for _, folder := range f.agentWorktrees {
			owner, ok := strings.CutSuffix(parent, filepath.FromSlash("/"+folder))
			switch {
			case !ok || owner == "":
			case f.owns(around, owner, nearest):
				return session.Place{Project: around.Project, Worktree: top}
			case !sys.Within(nearest, owner): // the repository is gone too, or is on another machine
				project := f.placeByName(owner, nearest, around).ProjectOr(owner)
				return session.Place{Project: project, Worktree: top}
			}
		}
	}
	return session.Place{}
}

// owns reports whether a folder is still there, and in the repository around nearest.
func (f *Finder) owns(around session.Place, folder, nearest string) bool {
	return around.Project != "" && around.Project != f.home && sys.Within(nearest, folder)
}
