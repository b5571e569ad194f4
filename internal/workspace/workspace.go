// Package workspace keeps the folders in which sessions may be started, whether each is trusted,
// the version of each one's catalog, and the git worktrees that we made. Lookups take no lock.
package workspace

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// Workspace is one runtime of a folder. A change of trust replaces it.
type Workspace struct {
	session.Folder // Dir is canonical
	ID             string
	// Primary marks the one that a request which names none means. Removable marks
	// one that was added while running, and not by a flag or the settings.
	Primary, Removable bool
	Started            session.Time
	// Worktree is nil unless we made the folder. It then has the trust of Worktree.Of, and is not Removable.
	Worktree *Worktree

	generation string
	revision   atomic.Int64
	retired    atomic.Bool
	missing    atomic.Bool
}

func newWorkspace(f session.Folder, primary, removable bool) *Workspace {
	sum := sha256.Sum256([]byte(f.Dir))
	w := &Workspace{
		Folder: f, ID: hex.EncodeToString(sum[:8]), Primary: primary, Removable: removable,
		Started: session.Now(), generation: uuid.NewString(),
	}
	w.look()
	return w
}

// Version returns the present version of w's catalog.
func (w *Workspace) Version() session.Version {
	return session.Version{Generation: w.generation, Revision: w.revision.Load()}
}

// Usable returns why w's live state may not be touched, or nil. A caller that
// waited for anything asks again before it answers.
func (w *Workspace) Usable() error {
	switch {
	case !w.Trusted:
		return session.Refuse(session.Forbidden, "untrusted_workspace", "the workspace %s is not trusted", w.Dir)
	case w.retired.Load():
		return unavailable("the workspace %s is being replaced", w.Dir)
	case w.missing.Load():
		return unavailable("the folder %s is missing", w.Dir)
	default:
		return nil
	}
}

func unavailable(format, dir string) error {
	return session.Refuse(session.Unavailable, "workspace_runtime_unavailable", format, dir).Retry(time.Second)
}

func (w *Workspace) look() {
	info, err := os.Stat(w.Dir)
	w.missing.Store(err != nil || !info.IsDir())
}

// Canonical resolves the symlinks in an absolute path, and spells it as the disk does, which
// is how agents name their folders. One that does not exist is only cleaned.
func Canonical(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return sys.Spelling(resolved)
	}
	return filepath.Clean(path)
}
