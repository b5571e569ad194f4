//go:build unix

package daemon

import (
	"database/sql"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/recovery"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
	"whowaits/internal/sys/datadir"
	"whowaits/internal/workspace"
)

// repos is a folder with the repositories shop and shop/nested, shop's worktrees vat and tax, and the plain folder shopping.
type repos struct {
	t    *testing.T
	root string
}

func newRepos(t *testing.T) repos {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	d := repos{t, workspace.Canonical(t.TempDir())}
	d.sh(`git init -q shop; git -C shop -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first
		git -C shop worktree add -q ../vat; git -C shop worktree add -q ../tax; git init -q shop/nested; mkdir vat/src shopping`)
	return d
}

func (d repos) sh(script string) {
	d.t.Helper()
	cmd := exec.CommandContext(d.t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = d.root, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + d.root, "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		d.t.Fatalf("%v: %s", err, out)
	}
}

func (d repos) path(name string) string { return filepath.Join(d.root, name) }

// ranIn writes a session for each folder, whose id is the folder's name with dashes.
func (d repos) ranIn(r *rig, folders ...string) {
	for _, folder := range folders {
		c := &agenttest.Claude{ID: strings.NewReplacer("/", "-", ".", "").Replace(folder), Clock: agenttest.LongAgo()}
		r.Write(c.File(), strings.ReplaceAll(c.Turn("rounding"), "/src/shop", d.path(folder)))
	}
}

// awaitProjects waits until the sessions, by id, are exactly these and have these projects.
func (d repos) awaitProjects(r *rig, want map[string]string) {
	d.t.Helper()
	r.eventually("the sessions have their projects", func() bool {
		all := r.api().Sessions().Sessions
		return len(all) == len(want) && !slices.ContainsFunc(all, func(s wire.Session) bool { return *s.Project != d.path(want[s.ID]) })
	})
}

func TestWorktreesAreOneProject(t *testing.T) {
	for name, database := range map[string]func(*testing.T) string{
		"SQLite":     func(*testing.T) string { return "" },
		"PostgreSQL": func(t *testing.T) string { _, url := pgtest.ForTest(t); return url },
	} {
		t.Run(name, func(t *testing.T) {
			d, r := newRepos(t), newMember(t, "laptop", database(t))
			d.ranIn(r, "shop", "vat", "vat/src", "tax", "shop/nested", "shopping", "shop/.claude/worktrees/gone")
			const gone = "shop-claude-worktrees-gone"
			d.awaitProjects(r.start(), map[string]string{
				"shop": "shop", "vat": "shop", "vat-src": "shop", "tax": "shop", gone: "shop", "shop-nested": "shop/nested", "shopping": "shopping",
			})
			equal(t, "the worktree", r.api().Session("vat-src").Worktree, d.path("vat"))
			facets := get[wire.Facets](r, "/api/search/facets")
			equal(t, "facets", slices.Sorted(slices.Values(facets.Projects)), []string{d.path("shop"), d.path("shop/nested"), d.path("shopping")})

			whole, withNested := []string{"shop", gone, "tax", "vat", "vat-src"}, []string{"shop", gone, "shop-nested", "tax", "vat", "vat-src"}
			for value, want := range map[string]struct{ listed, found []string }{
				d.path("shop"):       {whole, withNested},
				d.path("shop") + "/": {whole, withNested},
				"shop":               {withNested, withNested},
				d.path("vat"):        {[]string{"vat", "vat-src"}, []string{"vat", "vat-src"}},
				d.path("vat/src"):    {[]string{"vat-src"}, []string{"vat-src"}},
				d.path("sho"):        {},
			} {
				page := get[wire.SessionPage](r, "/api/agents?project="+url.QueryEscape(value))
				equal(t, "listed in "+value, slices.Sorted(slices.Values(ids(page.Sessions))), want.listed)
				equal(t, "the total of "+value, page.Total, len(want.listed))
				var found []string
				for _, hit := range get[wire.SearchPage](r, "/api/search?q=rounding&project="+url.QueryEscape(value)).Results {
					found = append(found, hit.SessionID)
				}
				equal(t, "found in "+value, slices.Sorted(slices.Values(found)), want.found)
			}

			r.claudeSays("new", "busy", time.Now(), "cwd", d.path("tax"))
			r.eventually("a row with no transcript has its project", func() bool { return r.row("new").Project == d.path("shop") })
			for folder, want := range map[string][]string{"shop": {"new"}, "tax": {"new"}, "vat": {}} {
				page := get[wire.SessionPage](r, "/api/agents?project="+url.QueryEscape(d.path(folder)))
				equal(t, "running in "+folder, ids(page.Running), want)
			}
			r.claudeSays("new", "waiting", time.Now(), "cwd", d.path("tax"))
			r.await("new", "blocked")
			equal(t, "in the timeline", r.api().Timeline().Entries[0].Project, d.path("shop"))
		})
	}
}

func TestAFolderThatIsGoneGetsAProjectOnlyOnEvidence(t *testing.T) {
	d, r := newRepos(t), newRig(t)
	d.ranIn(r, "vat")
	d.awaitProjects(r.start(), map[string]string{"vat": "shop"})
	r.stop()
	d.sh(`git -C shop worktree remove --force ../vat; rm -r tax`)
	d.ranIn(r, "vat/src", "tax", "shop/removed", "shop-old")
	d.awaitProjects(r.start(), map[string]string{
		"vat": "shop", "vat-src": "shop", "tax": "shop", "shop-removed": "shop/removed", "shop-old": "shop-old",
	})
}

func TestAProjectOutlastsItsWorktree(t *testing.T) {
	d, r := newRepos(t), newRig(t)
	d.ranIn(r, "vat")
	want, dir := map[string]string{"vat": "shop"}, datadir.Dir(r.Path(".local/share/whowaits"))
	d.awaitProjects(r.start(), want)

	// The first release stored none.
	r.stop()
	db, err := sql.Open("sqlite", dir.Database())
	must(t, err)
	_, err = db.ExecContext(t.Context(), `UPDATE sessions SET project = '', worktree = ''`)
	must(t, err)
	must(t, db.Close())
	d.awaitProjects(r.start(), want)

	d.sh(`git -C shop worktree remove --force ../vat`)
	equal(t, "reindex", r.start().do("POST", "/api/reindex", "{}").Status < 300, true)
	r.eventually("it is read again", func() bool { return r.live().Index.ReindexTotal == 0 })
	d.awaitProjects(r.start(), want)

	r.stop()
	backup := filepath.Join(t.TempDir(), "backup")
	_, err = recovery.Backup(t.Context(), dir, backup)
	must(t, err)
	must(t, os.WriteFile(dir.Database(), []byte(strings.Repeat("damaged ", 1024)), 0o600))
	d.awaitProjects(r.start(), want)

	// A new data folder has read the transcript too late, and the backup knows better.
	r.stop()
	must(t, os.RemoveAll(string(dir)))
	d.awaitProjects(r.start(), map[string]string{"vat": "vat"})
	machine := r.Hub.Machine
	r.stop()
	_, err = recovery.Restore(t.Context(), datadir.Dir(backup), dir, func() (session.Machine, error) { return machine, nil })
	must(t, err)
	d.awaitProjects(r.start(), want)
}

func TestAMuteCoversAProjectOrOneWorktree(t *testing.T) {
	for muted, want := range map[string][]string{"shop": {"tax skipped", "vat skipped"}, "vat": {"tax sent", "vat skipped"}} {
		d, r := newRepos(t), newPushRig(t)
		equal(t, "muting", r.do("PUT", notifications+"/mutes", agenttest.Line(object{"directory": d.path(muted), "muted": true})).Status, 204)
		for _, id := range []string{"vat", "tax"} {
			r.claudeSays(id, "busy", time.Now(), "cwd", d.path(id))
			r.eventually("it has its project", func() bool { return r.row(id).Project == d.path("shop") })
			r.claudeSays(id, "waiting", time.Now(), "cwd", d.path(id))
		}
		var got []string
		for _, e := range r.awaitLog(2) {
			got = append(got, e.SessionID+" "+e.Result)
			equal(t, "title", e.Title, "Needs you: claude in shop")
		}
		equal(t, "with "+muted+" muted", slices.Sorted(slices.Values(got)), want)
	}
}
