package workspace

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	atomicfile "github.com/natefinch/atomic"

	"whowaits/internal/session"
)

// Max is how many workspaces there may be.
const Max = 256

// lookEvery bounds how long a folder that vanished or came back goes unnoticed.
const lookEvery = 2 * time.Second

var errTooMany = session.Refuse(session.Conflict, "workspace_limit", "there are %d workspaces already; remove one", Max)

// Registry holds the workspaces.
type Registry struct {
	file string
	// checkingOut is held while a worktree is made or removed, which is too slow to hold up a change of trust.
	checkingOut sync.Mutex
	changing    sync.Mutex
	onRetire    []func(ctx context.Context, dir string)
	current     atomic.Pointer[table]
}

type table struct {
	all   []*Workspace
	byKey map[string]*Workspace // by id and by folder
}

// stored is a workspace in the file. A worktree's trust is never stored.
type stored struct {
	session.Folder
	Worktree *Worktree `json:"worktree,omitempty"`
}

// Open returns the configured workspaces, of which the first is the primary, and
// those that file says were added earlier. Of two entries for a folder the first counts.
func Open(configured []session.Folder, file string) (*Registry, error) {
	var added, entries []stored
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &added)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the workspaces in %s: %w; fix or delete that file", file, err)
	}
	for _, f := range configured {
		entries = append(entries, stored{Folder: f})
	}
	var all []*Workspace
	for i, f := range append(entries, added...) {
		f.Dir = Canonical(f.Dir)
		if !slices.ContainsFunc(all, func(w *Workspace) bool { return w.Dir == f.Dir }) {
			w := newWorkspace(f.Folder, i == 0 && len(configured) > 0, i >= len(configured) && f.Worktree == nil)
			w.Worktree = f.Worktree
			all = append(all, w)
		}
	}
	if len(all) > Max {
		return nil, fmt.Errorf("there are %d workspaces; keep at most %d", len(all), Max)
	}
	r := &Registry{file: file}
	r.publish(passOnTrust(all))
	return r, nil
}

// passOnTrust replaces each worktree whose trust is not that of the workspace that it was made from.
func passOnTrust(all []*Workspace) []*Workspace {
	for i, w := range all {
		if w.Worktree == nil {
			continue
		}
		trusted := slices.ContainsFunc(all, func(of *Workspace) bool { return of.Dir == w.Worktree.Of && of.Trusted && of.Worktree == nil })
		if w.Trusted != trusted {
			all[i] = newWorkspace(session.Folder{Dir: w.Dir, Trusted: trusted}, false, false)
			all[i].Worktree = w.Worktree
		}
	}
	return all
}

// OnRetire has hear told of each workspace that is being replaced or removed. The change waits for it.
func (r *Registry) OnRetire(hear func(ctx context.Context, dir string)) {
	r.changing.Lock()
	defer r.changing.Unlock()
	r.onRetire = append(r.onRetire, hear)
}

func (r *Registry) publish(all []*Workspace) {
	t := &table{all: all, byKey: map[string]*Workspace{}}
	for _, w := range all {
		t.byKey[w.ID], t.byKey[w.Dir] = w, w
	}
	r.current.Store(t)
}

// All returns every workspace, the primary first. The slice is shared.
func (r *Registry) All() []*Workspace { return r.current.Load().all }

// Primary returns the primary workspace, or nil if none is configured.
func (r *Registry) Primary() *Workspace {
	if all := r.All(); len(all) > 0 && all[0].Primary {
		return all[0]
	}
	return nil
}

// Find returns the workspace that an id or an absolute path names. A folder below
// a workspace names none.
func (r *Registry) Find(selector string) (*Workspace, error) {
	t := r.current.Load()
	w := t.byKey[selector]
	if w == nil && filepath.IsAbs(selector) {
		w = t.byKey[Canonical(selector)]
	}
	if w == nil {
		return nil, session.Refuse(session.Invalid, "workspace_mismatch", "%q is not a workspace", session.Cut(selector, session.SummaryLength)).
			With("workspaceCount", len(t.all))
	}
	return w, nil
}

// Bump moves the revision of the workspace in a canonical folder, if there is one.
// It never blocks.
func (r *Registry) Bump(dir string) {
	if w := r.current.Load().byKey[dir]; w != nil && w.Dir == dir {
		w.revision.Add(1)
	}
}

// Set adds a workspace, or changes its trust. A change ends its hosted sessions.
func (r *Registry) Set(ctx context.Context, f session.Folder) (*Workspace, error) {
	if !filepath.IsAbs(f.Dir) {
		return nil, session.Refuse(session.Invalid, "invalid_path", "%q is not an absolute path", f.Dir)
	}
	r.changing.Lock()
	defer r.changing.Unlock()
	f.Dir = Canonical(f.Dir)
	all, old := slices.Clone(r.All()), r.current.Load().byKey[f.Dir]
	w := newWorkspace(f, old != nil && old.Primary, old == nil || old.Removable)
	switch {
	case old != nil && old.Trusted == f.Trusted:
		return old, nil
	case old != nil && old.Worktree != nil:
		return nil, session.Refuse(session.Conflict, "workspace_is_worktree", "%s is a worktree of %s, and has its trust; change that", old.Dir, old.Worktree.Of)
	case old != nil:
		all[slices.Index(all, old)] = w
	case w.missing.Load():
		return nil, session.Refuse(session.Invalid, "invalid_path", "there is no folder at %s", f.Dir)
	case len(all) >= Max:
		return nil, errTooMany
	default:
		all = append(all, w)
	}
	return w, r.replace(ctx, all)
}

// Remove forgets a workspace that was added while running, and ends its hosted sessions.
func (r *Registry) Remove(ctx context.Context, selector string) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	old, err := r.Find(selector)
	if err != nil {
		return err
	}
	if old.Worktree != nil {
		return session.Refuse(session.Conflict, "workspace_is_worktree", "%s is a worktree that whowaits made; remove it as one", old.Dir)
	}
	if !old.Removable {
		return session.Refuse(session.Conflict, "workspace_configured", "%s comes from a flag or the settings; remove it there", old.Dir)
	}
	return r.forget(ctx, old.Dir)
}

func (r *Registry) forget(ctx context.Context, dir string) error {
	return r.replace(ctx, slices.DeleteFunc(slices.Clone(r.All()), func(w *Workspace) bool { return w.Dir == dir }))
}

// replace stores and publishes all, and retires the workspaces that it lacks.
func (r *Registry) replace(ctx context.Context, all []*Workspace) error {
	all, added := passOnTrust(all), []stored{}
	for _, w := range all {
		if w.Removable || w.Worktree != nil {
			added = append(added, stored{session.Folder{Dir: w.Dir, Trusted: w.Trusted && w.Worktree == nil}, w.Worktree})
		}
	}
	data, err := json.MarshalIndent(added, "", "  ")
	if err == nil {
		err = atomicfile.WriteFile(r.file, bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("store the workspaces: %w", err)
	}
	retired := slices.DeleteFunc(slices.Clone(r.All()), func(w *Workspace) bool { return slices.Contains(all, w) })
	for _, old := range retired {
		old.retired.Store(true)
	}
	for _, old := range retired {
		for _, hear := range r.onRetire {
			hear(context.WithoutCancel(ctx), old.Dir)
		}
	}
	r.publish(all)
	return nil
}

// Run notes which folders are missing, until ctx ends.
func (r *Registry) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-session.NextTick(lookEvery):
			for _, w := range r.All() {
				w.look()
			}
		}
	}
}
