package project

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"path/filepath"
	"sync"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

const (
	rest       = 500 * time.Millisecond // between passes
	retryAfter = 5 * time.Second
)

// Filler gives places to this machine's sessions that were stored without one. A session whose
// folder is gone keeps none until there is evidence, which another session may bring at any time.
type Filler struct {
	finder  *Finder
	store   *store.Store
	machine string

	mu       sync.Mutex
	unplaced map[string]session.Time // the folders of such sessions, with when the latest began
	// projects has the project of each worktree that a session or a repository has named, or "" if they disagree.
	projects map[string]string
	// surveyed has each project that is known, and whether its repository was asked for its worktrees.
	surveyed map[string]bool
}

// NewFiller returns a Filler that has not started. It must Hear every commit.
func NewFiller(finder *Finder, history *store.Store, machineID string) *Filler {
	return &Filler{
		finder: finder, store: history, machine: machineID,
		unplaced: map[string]session.Time{}, projects: map[string]string{}, surveyed: map[string]bool{},
	}
}

// Hear takes a commit. It does not block.
func (f *Filler) Hear(commit store.Commit) {
	for i := range commit.Changes {
		if c := &commit.Changes[i]; c.Machine.ID == f.machine && c.Directory != "" {
			f.note(store.Sighting{Directory: c.Directory, Place: c.Place, Began: c.CreatedAt()})
		}
	}
}

func (f *Filler) note(s store.Sighting) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s.Began = min(s.Began, session.Now()) // or else each pass would read the folder again
	if since, known := f.unplaced[s.Directory]; s.Project == "" && (!known || s.Began > since) {
		f.unplaced[s.Directory] = s.Began
		f.finder.finished.Raise()
	}
	if s.Worktree != "" {
		f.noteWorktreeLocked(s.Worktree, s.Project)
	}
}

func (f *Filler) noteWorktreeLocked(top, project string) {
	if was, known := f.projects[top]; !known {
		f.projects[top] = project
		f.finder.finished.Raise()
	} else if was != project {
		f.projects[top] = ""
	}
	if !f.surveyed[project] {
		f.surveyed[project] = false
	}
}

// Run works until ctx ends.
func (f *Filler) Run(ctx context.Context) {
	err := f.load(ctx)
	for err != nil && pause(ctx, err) {
		err = f.load(ctx)
	}
	for f.finder.finished.Await(ctx, nil) {
		if err := f.pass(ctx); err != nil && pause(ctx, err) {
			f.finder.finished.Raise()
		}
		sys.Sleep(ctx, rest)
	}
}

func (f *Filler) load(ctx context.Context) error {
	all, err := f.store.Sightings(ctx)
	for _, s := range all {
		f.note(s)
	}
	return err
}

// pause waits out a failure of the store, and reports whether to go on.
func pause(ctx context.Context, err error) bool {
	if ctx.Err() == nil && !errors.Is(err, session.ErrNoDatabase) {
		slog.Warn("cannot store the projects of sessions; will try again", "error", err)
	}
	return sys.Sleep(ctx, retryAfter)
}

// pass stores the places that can be told now.
func (f *Filler) pass(ctx context.Context) error {
	f.mu.Lock()
	folders := maps.Clone(f.unplaced)
	f.mu.Unlock()
	var waits []func(context.Context) session.Place
	for dir, since := range folders {
		waits = append(waits, f.finder.Soon(dir, since))
	}
	for _, wait := range waits {
		wait(ctx)
	}
	places := f.takeKnown(folders)
	err := f.store.SetPlaces(ctx, places)
	if err != nil {
		for dir := range places {
			f.note(store.Sighting{Directory: dir, Began: folders[dir]})
		}
	}
	return err
}

// takeKnown returns the places of those folders that have one, which are then no longer unplaced.
func (f *Filler) takeKnown(folders map[string]session.Time) map[string]session.Place {
	f.mu.Lock()
	defer f.mu.Unlock()
	places, anyGone := map[string]session.Place{}, false
	for dir := range folders {
		r := f.finder.read(dir, 0)
		if !r.isDone() {
			continue
		}
		if place := f.placeLocked(dir, r); place.Project != "" {
			places[dir] = place
			delete(f.unplaced, dir)
			continue
		}
		anyGone = true
		if r.around != "" && !f.surveyed[r.around] {
			f.surveyed[r.around] = false
		}
	}
	for project, surveyed := range f.surveyed {
		if anyGone && !surveyed {
			f.surveyed[project] = true
			go f.survey(project)
		}
	}
	return places
}

// placeLocked returns what a reading found or, for a folder that is gone with its worktree, what is known of that.
func (f *Filler) placeLocked(dir string, r *reading) session.Place {
	if r.place.Project != "" {
		return r.place
	}
	for top := filepath.Clean(dir); top != r.nearest; top = filepath.Dir(top) {
		if project, known := f.projects[top]; known {
			return session.Place{Project: project, Worktree: top}
		}
	}
	return session.Place{}
}

// survey notes the worktrees that a project's repository has a record of.
func (f *Filler) survey(project string) {
	if f.finder.reach(project) != project {
		return
	}
	tops := recordedWorktrees(project)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, top := range tops {
		f.noteWorktreeLocked(top, project)
	}
}
