// Package gitdiff reads how a folder differs from its last commit, or from the base of its branch.
//
// The folder may be untrusted, and its agent at work. So git meets the repository's settings only
// in commands that print a path, the settings or a ref. All that reads an object, the index or a
// file runs in a shadow: a temporary git folder with no settings that name a program, no hooks and
// no remotes, which has a copy of the index and borrows the objects.
package gitdiff

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"whowaits/internal/session"
)

// Limits on one read.
const (
	longest     = 15 * time.Second
	maxFile     = 8 << 20   // a larger file is listed, and not compared
	maxCompared = 64 << 20  // of all the files that one list counts lines in
	maxListing  = 16 << 20  // of what one command prints
	maxCopy     = 256 << 20 // of the index
)

// reads bounds how many run at once, and so their memory.
var reads = make(chan struct{}, 4)

var errTooSlow = session.Refuse(session.TimedOut, "git_too_slow", "git did not finish within %v: the repository is very large, or a file that git needs cannot be read", longest)

// Reader reads the folders of this machine.
type Reader struct {
	Environ []string
	// Excludes reports whether a folder is one of which nothing may be shown.
	Excludes func(dir string) bool
}

// Read returns the changes in the whole repository that holds dir or, given the path of one of them,
// that file with its hunks. It stops when ctx ends.
func (r Reader) Read(ctx context.Context, dir string, scope session.Scope, path string) (changes session.Changes, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, longest, errTooSlow)
	defer cancel()
	select {
	case reads <- struct{}{}:
		defer func() { <-reads }()
	case <-ctx.Done():
		return changes, context.Cause(ctx)
	}
	repo, err := r.open(ctx, dir)
	if err != nil {
		return changes, err
	}
	s, err := newShadow(repo)
	if err != nil {
		return changes, err
	}
	defer s.remove()
	base, err := s.base(ctx, scope)
	if err != nil {
		return changes, err
	}
	if path == "" {
		changes, err = s.all(ctx, base.id)
	} else {
		changes, err = s.one(ctx, base.id, path)
	}
	if _, failed := errors.AsType[*failure](err); failed && repo.partial() {
		err = session.Refuse(session.Conflict, "git_failed", "this is a partial clone, and whowaits fetches nothing that it lacks: %v", err)
	}
	changes.Root, changes.Base, changes.Branch = repo.top, base.name, session.Clean(repo.branch)
	if _, missing := os.Lstat(filepath.Join(repo.top, ".gitmodules")); missing == nil {
		changes.Note = "A submodule is listed when it is at another commit. Uncommitted work inside it is not shown."
	}
	return changes, err
}

func (s *shadow) all(ctx context.Context, base string) (session.Changes, error) {
	listed, more, err := s.list(ctx, base)
	if err != nil {
		return session.Changes{}, err
	}
	files, err := s.count(ctx, listed)
	changes := session.NewChanges(files, "")
	changes.More += more
	return changes, err
}

func (s *shadow) one(ctx context.Context, base, path string) (session.Changes, error) {
	parts, err := s.find(ctx, base, path)
	if err != nil {
		return session.Changes{}, err
	}
	files, err := s.count(ctx, parts)
	if err == nil && len(files) > 0 && parts[0].skipped == "" {
		files[0].Hunks, files[0].Cut, err = s.hunks(ctx)
	}
	return session.NewChanges(files, path), err
}

// find returns the change that the list shows as path, and that of its old path if it was renamed.
func (s *shadow) find(ctx context.Context, base, path string) ([]change, error) {
	if !filepath.IsLocal(path) || strings.ContainsRune(path, 0) {
		return nil, nil
	}
	// A file that was there before has no old path, so it needs no look at the others.
	listed, _, err := s.list(ctx, base, path)
	if err == nil && len(listed) == 1 && listed[0].path == path && listed[0].old.exists() && listed[0].new.exists() {
		return listed, nil
	}
	listed, _, err = s.list(ctx, base)
	if err != nil {
		return nil, err
	}
	files, err := s.count(ctx, listed)
	i := slices.IndexFunc(files, func(f session.ChangedFile) bool { return f.Path == path })
	if err != nil || i < 0 {
		return nil, err
	}
	return slices.DeleteFunc(listed, func(c change) bool {
		return session.Clean(c.path) != path && session.Clean(c.path) != files[i].OldPath
	}), nil
}
