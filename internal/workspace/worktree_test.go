//go:build unix

package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"whowaits/internal/session"
)

// repository is a trusted workspace with one commit.
type repository struct {
	*testing.T
	*Registry
	dir, file string
	git       Git
}

func newRepository(t *testing.T) *repository {
	t.Helper()
	r := &repository{T: t, dir: filepath.Join(Canonical(t.TempDir()), "shop"), file: filepath.Join(t.TempDir(), "added.json")}
	r.git = Git{[]string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_DIR=/elsewhere"}}
	must(t, os.MkdirAll(filepath.Join(r.dir, "api"), 0o700))
	r.do(r.dir, "init", "--initial-branch=main")
	r.commit(r.dir, "api/first")
	r.Registry = open(t, r.file)
	r.trust(r.dir, true)
	return r
}

func (r *repository) do(dir string, args ...string) string {
	r.Helper()
	out, err := r.git.run(r.Context(), dir, append([]string{"-c", "user.name=T", "-c", "user.email=t@example.com"}, args...)...)
	must(r.T, err)
	return out
}

func (r *repository) commit(dir, name string) {
	r.Helper()
	must(r.T, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600))
	r.do(dir, "add", name)
	r.do(dir, "commit", "-m", name)
}

func (r *repository) trust(dir string, trusted bool) {
	r.Helper()
	_, err := r.Set(r.Context(), session.Folder{Dir: dir, Trusted: trusted})
	must(r.T, err)
}

func (r *repository) branchOff(dir, branch string) (*Workspace, error) {
	r.Helper()
	from, err := r.Find(dir)
	must(r.T, err)
	return r.AddWorktree(r.Context(), r.git, from, branch)
}

func (r *repository) expectRemoval(w *Workspace, code string) {
	r.Helper()
	err := r.RemoveWorktree(r.Context(), r.git, w.ID, func(string) error { return nil })
	if _, missing := os.Stat(w.Dir); codeOf(err) != code || (err == nil) != (missing != nil) {
		r.Fatalf("removing %s: got %v, want %q; its folder: %v", w.Dir, err, code, missing)
	}
}

// state is all that a worktree could leave behind.
func (r *repository) state() string {
	r.Helper()
	return fmt.Sprint(r.do(r.dir, "worktree", "list"), r.do(r.dir, "branch"), r.do(r.dir, "status", "--porcelain", "--ignored"), len(r.All()))
}

func TestAWorktreeHasItsRepositorysTrust(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	made, err := r.branchOff(r.dir, "fix/$(vat);#1")
	must(t, err)
	second, err := r.branchOff(made.Dir, "second")
	must(t, err)
	if made.Dir != r.dir+"/.worktrees/shop-fix-vat-1" || second.Worktree.Of != r.dir || r.do(r.dir, "status", "--porcelain") != "" ||
		r.do(made.Dir, "branch", "--show-current") != "fix/$(vat);#1" {
		t.Fatalf("made %+v and %+v", made.Worktree, second.Worktree)
	}
	expect := func(code string) {
		t.Helper()
		for _, registry := range []*Registry{r.Registry, open(t, r.file)} {
			w, err := registry.Find(made.Dir)
			must(t, err)
			if got := codeOf(w.Usable()); got != code {
				t.Errorf("got %q, want %q", got, code)
			}
		}
	}
	expect("")
	var retired []string
	r.OnRetire(func(_ context.Context, dir string) { retired = append(retired, dir) })
	r.trust(r.dir, false)
	expect("untrusted_workspace")
	if !slices.Equal(retired, []string{r.dir, made.Dir, second.Dir}) {
		t.Errorf("retired %v", retired)
	}
	if _, err := r.Set(t.Context(), session.Folder{Dir: made.Dir, Trusted: true}); codeOf(err) != "workspace_is_worktree" {
		t.Errorf("trusting it alone: %v", err)
	}
	r.expectRemoval(made, "untrusted_workspace")
	r.trust(r.dir, true)
	expect("")
	must(t, r.Remove(t.Context(), r.dir))
	expect("untrusted_workspace")
}

func TestAWorktreeIsRemovedOnlyWhenNothingIsLost(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.expectRemoval(r.All()[0], "no_worktree")
	w, err := r.branchOff(r.dir, "vat")
	must(t, err)
	busy := session.Refuse(session.Conflict, "busy", "")
	if err := r.RemoveWorktree(t.Context(), r.git, w.ID, func(string) error { return busy }); codeOf(err) != "busy" {
		t.Errorf("while in use: %v", err)
	}
	r.do(r.dir, "config", "status.showUntrackedFiles", "no")
	must(t, os.WriteFile(filepath.Join(w.Dir, "work"), nil, 0o600))
	r.expectRemoval(w, "worktree_dirty")
	r.do(r.dir, "config", "--unset", "status.showUntrackedFiles")
	r.commit(w.Dir, "work")
	r.expectRemoval(w, "worktree_unmerged")
	r.do(w.Dir, "checkout", "--detach", "main")
	r.expectRemoval(w, "worktree_unmerged")
	r.do(r.dir, "merge", "vat")
	r.commit(w.Dir, "detached")
	r.expectRemoval(w, "worktree_unmerged")
	r.do(w.Dir, "checkout", "vat")

	must(t, os.WriteFile(filepath.Join(r.dir, ".git/info/exclude"), []byte("inner"), 0o600))
	r.do(w.Dir, "worktree", "add", "--detach", "inner")
	r.expectRemoval(w, "worktree_dirty")
	r.do(w.Dir, "worktree", "remove", "inner")
	r.expectRemoval(w, "")
	if got := r.do(r.dir, "branch") + r.do(r.dir, "status", "--porcelain", "--ignored"); got != "* main" || len(open(t, r.file).All()) != 1 {
		t.Errorf("it left %q", got)
	}
}

func TestAWorktreeLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.do(r.dir, "checkout", "-b", "old")
	r.commit(r.dir, "unmerged")
	r.do(r.dir, "checkout", "main")
	must(t, os.Mkdir(filepath.Join(r.dir, "new"), 0o700))
	r.trust(r.dir+"/new", true)
	r.trust(r.dir+"/api", true)
	before := r.state()
	expect := func(dir, branch, code string) {
		t.Helper()
		if _, err := r.branchOff(dir, branch); codeOf(err) != code || r.state() != before {
			t.Errorf("%q: got %v, want %s; it left %s", branch, err, code, r.state())
		}
	}
	for _, branch := range []string{"", "-b", "--force", "a b", "a..b", "../up", "@{-1}", "HEAD", "a\x00", "a\nb"} {
		expect(r.dir, branch, "invalid_branch")
	}
	expect(r.dir, "main", "git_failed")
	expect(r.dir, "old/below", "git_failed")
	expect(r.dir+"/new", "uncommitted-folder", "git_failed")

	w, err := r.branchOff(r.dir+"/api", "old")
	must(t, err)
	if _, err := r.branchOff(r.dir+"/api", "old"); codeOf(err) != "worktree_exists" || w.Dir != w.Worktree.Root+"/api" {
		t.Errorf("made %s, and then %v", w.Dir, err)
	}
	r.expectRemoval(w, "worktree_unmerged")
	must(t, r.UndoWorktree(t.Context(), r.git, w))
	w, err = r.branchOff(r.dir, "deleted-by-hand")
	must(t, err)
	must(t, os.RemoveAll(w.Dir))
	r.expectRemoval(w, "")

	must(t, os.WriteFile(filepath.Join(r.dir, ".git/hooks/post-checkout"), []byte("#!/bin/sh\ntouch litter; exit 1"), 0o700))
	expect(r.dir, "hooked", "git_failed")
}
