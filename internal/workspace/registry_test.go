package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

var must = agenttest.Must

func codeOf(err error) string {
	if refusal, ok := errors.AsType[*session.Refusal](err); ok {
		return refusal.Code
	}
	return ""
}

func open(t *testing.T, file string, configured ...session.Folder) *Registry {
	t.Helper()
	r, err := Open(configured, file)
	must(t, err)
	return r
}

func TestSelectors(t *testing.T) {
	dir, link := Canonical(t.TempDir()), filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(dir, link))
	must(t, os.Mkdir(filepath.Join(dir, "nested"), 0o700))
	r := open(t, filepath.Join(dir, "added.json"), session.Folder{Dir: link, Trusted: true}, session.Folder{Dir: dir, Trusted: false}, session.Folder{Dir: "/a", Trusted: false})
	if len(r.All()) != 2 || r.All()[1].ID != "6a50dc8584134c7d" {
		t.Errorf("got %d workspaces, and %s for /a", len(r.All()), r.All()[1].ID)
	}
	for _, selector := range []string{r.Primary().ID, dir, dir + "/", link} {
		if w, err := r.Find(selector); w != r.Primary() || !w.Trusted {
			t.Errorf("%s: %v", selector, err)
		}
	}
	for _, selector := range []string{"", ".", dir + "/nested", "0123456789abcdef", "/\x00"} {
		if _, err := r.Find(selector); codeOf(err) != "workspace_mismatch" {
			t.Errorf("%q: %v", selector, err)
		}
	}
}

func TestAChangeOfTrustReplacesTheRuntime(t *testing.T) {
	dir, file := Canonical(t.TempDir()), filepath.Join(t.TempDir(), "added.json")
	r := open(t, file)
	first, err := r.Set(t.Context(), session.Folder{Dir: dir, Trusted: true})
	must(t, err)
	r.Bump(dir)
	if same, _ := r.Set(t.Context(), session.Folder{Dir: dir, Trusted: true}); same != first || r.Primary() != nil || first.Version().Revision != 1 {
		t.Error("an added workspace must not be the primary, nor be replaced by the same trust")
	}
	whileDraining := ""
	r.OnRetire(func(_ context.Context, dir string) { w, _ := r.Find(dir); whileDraining = codeOf(w.Usable()) })
	second, err := r.Set(t.Context(), session.Folder{Dir: dir, Trusted: false})
	must(t, err)
	if v := second.Version(); v.Generation == first.Version().Generation || v.Revision != 0 {
		t.Errorf("the version went from %v to %v", first.Version(), v)
	}
	if whileDraining != "workspace_runtime_unavailable" || codeOf(second.Usable()) != "untrusted_workspace" {
		t.Errorf("while draining %q, and then %v", whileDraining, second.Usable())
	}

	if all := open(t, file).All(); len(all) != 1 || all[0].Folder != (session.Folder{Dir: dir, Trusted: false}) {
		t.Errorf("after a restart: %v", all)
	}
	if err := open(t, file, session.Folder{Dir: dir, Trusted: true}).Remove(t.Context(), dir); codeOf(err) != "workspace_configured" {
		t.Errorf("removing a configured workspace: %v", err)
	}
	must(t, r.Remove(t.Context(), second.ID))
	if len(open(t, file).All()) != 0 {
		t.Error("a removed workspace came back")
	}
}

func TestAMissingFolderIsUnavailableUntilItReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "unmounted")
		r := open(t, filepath.Join(t.TempDir(), "added.json"), session.Folder{Dir: dir, Trusted: true})
		go r.Run(t.Context())
		if _, err := r.Set(t.Context(), session.Folder{Dir: dir + "2", Trusted: true}); codeOf(err) != "invalid_path" || codeOf(r.Primary().Usable()) != "workspace_runtime_unavailable" {
			t.Errorf("adding one: %v; using one: %v", err, r.Primary().Usable())
		}
		must(t, os.Mkdir(dir, 0o700))
		time.Sleep(lookEvery + time.Millisecond)
		must(t, r.Primary().Usable())
	})
}
