package control

import (
	"os"
	"path/filepath"
	"sync"

	"whowaits/internal/control/window"
	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/workspace"
)

// Starter is what it takes to start sessions, besides the host.
type Starter struct {
	Workspaces *workspace.Registry
	Windows    *window.Windows
	Git        workspace.Git
	Home       string

	// starts is held for reading by each start, whose session has no row yet to keep its worktree.
	starts sync.RWMutex
}

// folder returns the canonical path of a folder that exists.
func (s *Starter) folder(path string) (string, error) {
	path = sys.ExpandHome(path, s.Home)
	if !filepath.IsAbs(path) {
		return "", session.Refuse(session.Invalid, "invalid_path", "the folder must be an absolute path, or start with ~/")
	}
	if _, err := s.Workspaces.Find(path); err == nil { // it tells for itself if it is missing
		return workspace.Canonical(path), nil
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", session.Refuse(session.Invalid, "invalid_path", "there is no folder at %s", path)
	}
	return workspace.Canonical(path), nil
}
