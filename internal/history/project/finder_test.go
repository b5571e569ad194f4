//go:build unix

package project

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

var must = agenttest.Must

// disk is a scratch folder, in which "home" is the user's.
type disk struct {
	t    *testing.T
	root string
}

func newDisk(t *testing.T) disk {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	return disk{t, canonical(t.TempDir())}
}

// sh runs a script there, in which "repo NAME" makes a repository with a commit.
func (d disk) sh(script string) {
	d.t.Helper()
	cmd := exec.CommandContext(d.t.Context(), "sh", "-ec", `
		git() { command git -c user.name=t -c user.email=t@example.com -c protocol.file.allow=always "$@"; }
		repo() { git init -q "$1"; git -C "$1" commit -q --allow-empty -m first; }
		`+script)
	cmd.Dir, cmd.Env = d.root, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + d.path("home"), "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		d.t.Fatalf("%v: %s", err, out)
	}
}

func (d disk) path(name string) string { return filepath.Join(d.root, name) }

func (d disk) finder() *Finder { return NewFinder(d.path("home"), []string{".agent/worktrees"}) }

// show writes a place as "PROJECT WORKTREE", less the scratch folder.
func (d disk) show(p session.Place) string {
	return strings.TrimSpace(strings.ReplaceAll(p.Project+" "+p.Worktree, d.root+"/", ""))
}

func TestThePlacesOfFolders(t *testing.T) {
	d := newDisk(t)
	d.sh(`
		repo shop; mkdir -p shop/src/cart shop/empty/.git shop/.agent/worktrees plain/below
		git -C shop worktree add -q ../shop-vat; mkdir shop-vat/src
		git -C shop worktree add -q '../é x' -b accents
		git -C shop worktree add -q ../relative; echo 'gitdir: ../shop/.git/worktrees/relative' > relative/.git
		git -C shop worktree add -q ../pruned; rm -r shop/.git/worktrees/pruned
		repo shop/nested
		git clone -q --bare shop bare.git; git -C bare.git worktree add -q ../of-bare
		git clone -q --bare shop hub/.bare; echo 'gitdir: ./.bare' > hub/.git; git -C hub worktree add -q one
		repo lib; git -C shop submodule -q add ../lib vendor/lib; git -C shop/vendor/lib worktree add -q ../../../of-lib
		git init -q --separate-git-dir apart.git apart
		ln -s shop-vat link; ln -s shop/src deep-link; ln -s plain plain-link
		repo home; mkdir home/notes; repo home/own
		mkdir junk; echo nonsense > junk/.git`)
	must(t, os.Mkdir(d.path("piped"), 0o700))
	must(t, syscall.Mkfifo(d.path("piped/.git"), 0o600))
	f := d.finder()
	for dir, want := range map[string]string{
		"shop":            "shop shop",
		"shop/src/cart":   "shop shop",
		"shop/empty":      "shop shop",
		"shop-vat":        "shop shop-vat",
		"shop-vat/src":    "shop shop-vat",
		"é x":             "shop é x",
		"relative":        "shop relative",
		"pruned":          "shop pruned",
		"shop/nested":     "shop/nested shop/nested",
		"bare.git":        "bare.git",
		"of-bare":         "bare.git of-bare",
		"hub":             "hub hub",
		"hub/one":         "hub hub/one",
		"shop/vendor/lib": "shop/vendor/lib shop/vendor/lib",
		"of-lib":          "shop/vendor/lib of-lib",
		"apart":           "apart apart",
		"link/src":        "shop link",
		"deep-link/cart":  "shop shop",
		"plain/below":     "plain/below",
		"plain-link":      "plain-link",
		"home":            "home home",
		"home/notes":      "home/notes",
		"home/own":        "home/own home/own",
		"junk":            "junk",
		"piped":           "piped",

		// These are gone.
		"shop/.agent/worktrees/a/src": "shop shop/.agent/worktrees/a",
		"shop-vat/src/.worktrees/b":   "shop shop-vat/src/.worktrees/b",
		"lost/.agent/worktrees/a":     "lost lost/.agent/worktrees/a",
		"lost/.worktrees/b":           "",
		"plain/.worktrees/b":          "",
		"plain/.agent/worktrees/a":    "",
		"home/.worktrees/b":           "",
		"shop/removed":                "",
	} {
		if got := d.show(f.Find(t.Context(), d.path(dir), 0)); got != want {
			t.Errorf("%s: got %q, want %q", dir, got, want)
		}
	}
	if got, want := f.Find(t.Context(), `C:\src\shop`, 0), (session.Place{Project: `C:\src\shop`}); got != want {
		t.Errorf("another system's path: got %v, want %v", got, want)
	}
}

func TestAFolderIsReadAgainOnlyForALaterSession(t *testing.T) {
	d := newDisk(t)
	d.sh(`repo shop; repo api; git -C shop worktree add -q ../tree`)
	f, began := d.finder(), session.Now()-1
	f.Find(t.Context(), d.path("tree"), began)
	d.sh(`git -C shop worktree remove ../tree; git -C api worktree add -q ../tree`)
	earlier, later := f.Find(t.Context(), d.path("tree"), began), f.Find(t.Context(), d.path("tree"), session.Now())
	if earlier.Project != d.path("shop") || later.Project != d.path("api") {
		t.Errorf("got %v and then %v", earlier, later)
	}
}

func TestADeadMountHoldsUpOnlyItsOwnFolders(t *testing.T) {
	d := newDisk(t)
	d.sh(`repo shop; repo mount/api`)
	f, revived := d.finder(), make(chan struct{})
	var hanging atomic.Int32
	f.stat = func(path string) (os.FileInfo, error) {
		if path == d.path("mount") {
			hanging.Add(1)
			<-revived
		}
		return os.Stat(path)
	}
	var waits []func(context.Context) session.Place
	for _, dir := range []string{"mount/api", "mount/a", "mount/b"} {
		waits = append(waits, f.Soon(d.path(dir), 0))
	}
	for _, wait := range waits {
		if got := wait(t.Context()); got != (session.Place{}) {
			t.Errorf("on the dead mount: got %v", got)
		}
	}
	if got := d.show(f.Find(t.Context(), d.path("shop"), 0)); got != "shop shop" || hanging.Load() > 1 {
		t.Errorf("beside it: got %q, with %d calls hanging", got, hanging.Load())
	}
	close(revived)
	if got := d.show(f.Find(t.Context(), d.path("mount/api"), 0)); got != "mount/api mount/api" {
		t.Errorf("once it is back: got %q", got)
	}
}
