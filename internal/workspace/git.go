package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"whowaits/internal/session"
)

// gitTime bounds one command. A checkout may run hooks, and fetch large files.
const gitTime = time.Minute

// Git runs git with an environment.
type Git struct{ Environ []string }

// redirecting are the variables that would turn git to another repository than its folder's.
var redirecting = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"}

// run returns what a command prints, less the last line break. It is not cut short when the caller leaves.
func (g Git) run(ctx context.Context, dir string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), gitTime)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &stdout, &stderr, time.Second
	cmd.Env = append(slices.DeleteFunc(slices.Clone(g.Environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(redirecting, name)
	}), "GIT_TERMINAL_PROMPT=0")
	switch err := cmd.Run(); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay): // a hook left something running
		return strings.TrimSuffix(stdout.String(), "\n"), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", errNoGit
	default:
		return "", session.Refuse(session.Conflict, "git_failed", "git %s failed: %s", args[0], cmp.Or(session.Excerpt(stderr.String(), 1000), err.Error()))
	}
}

var errNoGit = session.Refuse(session.Invalid, "git_not_installed", "a worktree needs git, which is not on the daemon's PATH")

// CheckWorktree returns why dir can have no worktree for a branch, or nil. It runs nothing in dir, which may be untrusted.
func (g Git) CheckWorktree(ctx context.Context, dir, branch string) error {
	if !InRepository(dir) {
		return session.Refuse(session.Invalid, "not_a_repository", "%s is in no git repository, so it can have no worktree", dir)
	}
	_, err := g.run(ctx, filepath.VolumeName(dir)+string(filepath.Separator), "check-ref-format", "refs/heads/"+branch)
	switch {
	case errors.Is(err, errNoGit):
		return err
	case err != nil || strings.HasPrefix(branch, "-") || branch == "HEAD" || branch == "@" || branch != session.Clean(branch):
		return session.Refuse(session.Invalid, "invalid_branch", "%q cannot name a git branch", session.Cut(branch, session.TitleLength))
	default:
		return nil
	}
}

// InRepository reports whether dir, or a folder above it, has a .git.
func InRepository(dir string) bool {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
		return true
	}
	return filepath.Dir(dir) != dir && InRepository(filepath.Dir(dir))
}
