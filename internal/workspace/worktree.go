package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
	"whowaits/internal/sys"
)

// worktreeFolder, in a workspace, holds its worktrees. There they are covered by all that covers the
// workspace and the folders below it: an exclusion from the history, or an agent's own trust.
const worktreeFolder = ".worktrees"

const (
	ignoreFile = ".gitignore"
	ignoreAll  = "# The worktrees that whowaits made.\n*\n"
)

// Worktree is a git worktree that we made.
type Worktree struct {
	Of string `json:"of"` // the workspace whose trust it has
	// Root is its top folder. Its workspace lies as far below that as Of does in the repository.
	Root      string `json:"root"`
	Branch    string `json:"branch"`
	NewBranch bool   `json:"new_branch,omitempty"` // we made the branch too
	Start     string `json:"start"`                // the commit that it began at
}

var notInName = lazyregexp.New(`[^\pL\pN._-]+`)

// AddWorktree checks out a branch in a new worktree of from, and returns that as a workspace.
// A branch that does not exist is made at from's HEAD. A failure leaves nothing behind.
func (r *Registry) AddWorktree(ctx context.Context, git Git, from *Workspace, branch string) (*Workspace, error) {
	if err := git.CheckWorktree(ctx, from.Dir, branch); err != nil {
		return nil, err
	}
	r.checkingOut.Lock()
	defer r.checkingOut.Unlock()
	if err := from.Usable(); err != nil {
		return nil, err
	}
	tree := &Worktree{Of: from.Dir, Branch: branch}
	if from.Worktree != nil {
		tree.Of = from.Worktree.Of
	}
	for _, w := range r.All() {
		if w.Worktree != nil && w.Worktree.Of == tree.Of && w.Worktree.Branch == branch {
			return nil, session.Refuse(session.Conflict, "worktree_exists", "%s has a worktree already; start in its folder, %s", branch, w.Dir)
		}
	}
	dir, err := git.checkOut(ctx, from.Dir, tree)
	if err != nil {
		return nil, err
	}
	w := newWorkspace(session.Folder{Dir: dir, Trusted: true}, false, false)
	w.Worktree = tree
	if err := r.add(ctx, w); err != nil {
		git.discard(ctx, tree)
		return nil, err
	}
	return r.Find(dir)
}

func (r *Registry) add(ctx context.Context, w *Workspace) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	all := slices.DeleteFunc(slices.Clone(r.All()), func(old *Workspace) bool { return old.Dir == w.Dir })
	if len(all) >= Max {
		return errTooMany
	}
	return r.replace(ctx, append(all, w))
}

// checkOut makes tree and fills in the rest of it. It returns the folder in it that stands for from.
func (g Git) checkOut(ctx context.Context, from string, tree *Worktree) (dir string, err error) {
	below, err := g.run(ctx, from, "rev-parse", "--show-prefix")
	if err != nil {
		return "", err
	}
	tree.Start, err = g.run(ctx, from, "show-ref", "--verify", "--hash", "refs/heads/"+tree.Branch)
	if err != nil {
		tree.NewBranch = true
		tree.Start, err = g.run(ctx, from, "rev-parse", "--verify", "HEAD")
	}
	if err != nil {
		return "", session.Refuse(session.Conflict, "no_commit", "%s has no commit yet for a worktree to start from", from)
	}
	if err := tree.makeRoot(); err != nil {
		return "", session.Refuse(session.Conflict, "git_failed", "cannot make a folder for the worktree: %v", err)
	}
	if tree.NewBranch {
		_, err = g.run(ctx, from, "worktree", "add", "--quiet", "-b", tree.Branch, "--", tree.Root, tree.Start)
	} else {
		_, err = g.run(ctx, from, "worktree", "add", "--quiet", "--", tree.Root, tree.Branch)
	}
	dir = filepath.Join(tree.Root, below)
	if info, failure := os.Stat(dir); err == nil && (failure != nil || !info.IsDir() || Canonical(dir) != dir) {
		err = session.Refuse(session.Conflict, "git_failed", "the branch %s has no folder %s", tree.Branch, below)
	}
	if err != nil {
		g.discard(ctx, tree)
	}
	return dir, err
}

// makeRoot makes a new, empty folder for t, which git ignores.
func (t *Worktree) makeRoot() error {
	parent := filepath.Join(t.Of, worktreeFolder)
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	ignore := filepath.Join(parent, ignoreFile)
	if _, err := os.Lstat(ignore); err != nil {
		if err := os.WriteFile(ignore, []byte(ignoreAll), 0o666); err != nil {
			return err
		}
	}
	const longest = 60
	name := []rune(notInName.ReplaceAllString(filepath.Base(t.Of)+"-"+t.Branch, "-"))
	first := filepath.Join(Canonical(parent), string(name[:min(len(name), longest)]))
	t.Root = first
	for n := 2; ; n++ {
		if err := os.Mkdir(t.Root, 0o777); !errors.Is(err, fs.ErrExist) {
			return err
		}
		t.Root = fmt.Sprint(first, "-", n)
	}
}

// discard undoes as much of checkOut as was done, before any agent has run there.
func (g Git) discard(ctx context.Context, t *Worktree) {
	_, _ = g.run(ctx, t.Of, "worktree", "remove", "--force", "--force", "--", t.Root)
	_ = os.Remove(t.Root)
	g.tidy(ctx, t)
}

// tidy removes what a worktree that is gone has left: a branch of our making that is merged or
// unchanged, and the folder of the worktrees after the last. What it cannot remove does no harm.
func (g Git) tidy(ctx context.Context, t *Worktree) {
	if tip, err := g.run(ctx, t.Of, "show-ref", "--verify", "--hash", "refs/heads/"+t.Branch); err == nil && t.NewBranch {
		_, _ = g.run(ctx, t.Of, "branch", "--delete", "--", t.Branch)
		if tip == t.Start && g.onOtherBranch(ctx, t) {
			_, _ = g.run(ctx, t.Of, "branch", "--delete", "--force", "--", t.Branch)
		}
	}
	parent := filepath.Dir(t.Root)
	entries, _ := os.ReadDir(parent)
	if text, _ := os.ReadFile(filepath.Join(parent, ignoreFile)); len(entries) == 1 && string(text) == ignoreAll {
		_ = os.Remove(filepath.Join(parent, ignoreFile))
		_ = os.Remove(parent)
	}
}

// onOtherBranch reports whether a branch besides t's has the commit that t began at.
func (g Git) onOtherBranch(ctx context.Context, t *Worktree) bool {
	own, err := g.run(ctx, t.Of, "rev-list", "--max-count=1", t.Start, "--not", "--exclude="+t.Branch, "--branches")
	return err == nil && own == ""
}

// RemoveWorktree deletes a worktree that we made, unless work would be lost, or inUse gives an error for its top folder.
func (r *Registry) RemoveWorktree(ctx context.Context, git Git, selector string, inUse func(root string) error) error {
	return r.removeWorktree(ctx, git, selector, func(t *Worktree) error {
		if err := inUse(t.Root); err != nil {
			return err
		}
		// A branch that we made has no work of its own in what it began with.
		return git.checkNothingLost(ctx, t, t.NewBranch && git.onOtherBranch(ctx, t))
	})
}

// UndoWorktree takes back AddWorktree after a start that failed, unless the agent got to do some work.
func (r *Registry) UndoWorktree(ctx context.Context, git Git, w *Workspace) error {
	return r.removeWorktree(ctx, git, w.ID, func(t *Worktree) error { return git.checkNothingLost(ctx, t, true) })
}

func (r *Registry) removeWorktree(ctx context.Context, git Git, selector string, check func(*Worktree) error) error {
	r.checkingOut.Lock()
	defer r.checkingOut.Unlock()
	w, err := r.Find(selector)
	if err != nil || w.Worktree == nil {
		return session.Refuse(session.Missing, "no_worktree", "%q is no worktree that whowaits made", session.Cut(selector, session.SummaryLength))
	}
	tree := w.Worktree
	_, err = os.Lstat(tree.Root)
	switch gone := errors.Is(err, fs.ErrNotExist); {
	case gone && w.Trusted:
		_, _ = git.run(ctx, tree.Of, "worktree", "remove", "--", tree.Root) // git may have forgotten it too
		git.tidy(ctx, tree)
	case gone:
	case !w.Trusted: // git would run what the repository's settings name
		return session.Refuse(session.Forbidden, "untrusted_workspace", "the workspace %s is not trusted", tree.Of)
	default:
		if err := check(tree); err != nil {
			return err
		}
		if _, err := git.run(ctx, tree.Of, "worktree", "remove", "--", tree.Root); err != nil {
			return err
		}
		git.tidy(ctx, tree)
	}
	r.changing.Lock()
	defer r.changing.Unlock()
	return r.forget(ctx, w.Dir)
}

// checkNothingLost returns nil if all of t's work is committed, and merged into the HEAD of
// its workspace or into the remote's default branch. With sinceStart, older commits do not count.
func (g Git) checkNothingLost(ctx context.Context, t *Worktree, sinceStart bool) error {
	changes, err := g.run(ctx, t.Root, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none")
	if err != nil {
		return err
	}
	if changes != "" {
		return session.Refuse(session.Conflict, "worktree_dirty", "%s has %s not committed", t.Root, session.Plural(strings.Count(changes, "\n")+1, "change"))
	}
	// An agent's own worktrees are ignored files to git, which would delete them unasked.
	all, err := g.run(ctx, t.Of, "worktree", "list", "--porcelain")
	if err != nil {
		return err
	}
	for line := range strings.SplitSeq(all, "\n") {
		if path, ok := strings.CutPrefix(line, "worktree "); ok && Canonical(path) != t.Root && sys.Within(Canonical(path), t.Root) {
			return session.Refuse(session.Conflict, "worktree_dirty", "%s holds another worktree, %s; remove that first", t.Root, path)
		}
	}
	head, err := g.run(ctx, t.Root, "rev-parse", "--verify", "HEAD")
	if err != nil {
		return err
	}
	merged := []string{"HEAD", "refs/remotes/origin/HEAD"}
	if sinceStart {
		merged = append(merged, t.Start)
	}
	count, err := g.run(ctx, t.Of, slices.Concat([]string{"rev-list", "--count", "--ignore-missing", head, "refs/heads/" + t.Branch, "--not"}, merged, []string{"--"})...)
	if err == nil && count != "0" {
		return session.Refuse(session.Conflict, "worktree_unmerged", "%s has commits (%s) that are not merged into %s", t.Branch, count, t.Of)
	}
	return err
}
