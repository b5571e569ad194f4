//go:build unix

package ingest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/search"
	"whowaits/internal/history/store"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/session"
)

// awkwardHome has the captures, and text that databases treat in different ways.
func awkwardHome(t *testing.T) agenttest.Home {
	home := agenttest.NewHome(t)
	home.CopyCaptures("claude", "codex", "gemini", "qwen")
	for i, text := range []string{"Zebra", "apple", "Äpfel", "éclair", "_under", "İstanbul", "麒麟", "100%", "nul\x00here", "bad#byte"} {
		c := newClaude(strings.NewReplacer("\x00", "", "#", "").Replace(text)) // all end at one time, so their ids order them
		home.Write(c.File(), strings.ReplaceAll(c.Turn(fmt.Sprint(text, " note ", i)), "#", "\xff"))
	}
	c := newClaude("deep")
	var deep string
	for random := rand.New(rand.NewPCG(1, 2)); len(deep) < 3500; { // it must not compress
		deep += fmt.Sprintf("/%x", random.Uint64())
	}
	home.Write(c.File(), strings.ReplaceAll(c.Turn("deep note"), "/src/shop", deep))
	return home
}

// use does what a user's days would: it files, waits and answers.
func (r *rig) use() {
	ctx := r.T.Context()
	r.sync()
	_, err := r.store.SaveGroup(ctx, "/src/shop", func([]session.Group) (session.Group, error) { return session.Group{ID: "g", Name: "Fruit"}, nil })
	must(r.T, err)
	_, err = r.store.Label(ctx, "apple", func(f *session.Labels) { f.PinnedAt, f.GroupID, f.UserName = 5, "g", "Pie\x00" })
	must(r.T, err)
	_, err = r.store.Label(ctx, "Zebra", func(f *session.Labels) { f.Archived = true })
	must(r.T, err)
	must(r.T, r.store.Delete(ctx, "_under"))
	r.wait(1)
	r.wait(2)
	must(r.T, r.store.PruneTimeline(ctx, waitsBegin+2))
	must(r.T, r.store.AddAct(ctx, session.Act{SessionID: "apple", At: waitsBegin, Text: "yes\xff"}))
}

var waitsBegin = session.Time(time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC).UnixMilli())

func (r *rig) wait(n session.Time) {
	must(r.T, r.store.AppendTimeline(r.T.Context(), []session.Transition{{
		SessionID: "apple", Machine: session.Machine{ID: "m"}, At: waitsBegin + n, From: session.Blocked, To: session.Working,
		PrevMS: new(int64(60_000)), Detail: "a\x00b",
	}}))
}

// view returns all that a user can read, less the moments at which it was stored.
func (r *rig) view() map[string]any {
	ctx, view := r.T.Context(), map[string]any{}
	note := func(what string, value any, err error) {
		must(r.T, err)
		view[what] = value
	}
	for name, f := range map[string]store.ListFilter{
		"all": {}, "archived": {Archived: true}, "group": {Group: "g"}, "codex": {Client: new("codex")},
		"case": {Query: "äPFEL"}, "sign": {Query: "%"}, "nul": {Query: "l\x00h"}, "machine": {Machine: "the m"},
	} {
		f.Limit = 7
		for n := 0; ; n++ {
			page, err := r.store.List(ctx, f)
			for _, list := range [][]session.Session{page.Sessions, page.Pinned} {
				for i := range list {
					list[i].FirstSeen = 0
				}
			}
			note(fmt.Sprint("list ", name, n), page, err)
			if !page.More {
				break
			}
			f.Before = new(store.PositionOf(&page.Sessions[f.Limit-1]))
		}
	}
	for _, s := range r.list().Sessions {
		var calls []int
		_, _, err := r.store.Calls(ctx, store.CallFilter{SessionID: s.ID, Limit: 50}, func(call, _ *session.Numbered) { calls = append(calls, call.Seq) })
		messages, failure := r.store.Messages(ctx, store.MessageFilter{SessionID: s.ID, Limit: 500})
		note("session "+s.ID, []any{calls, fmt.Sprint(len(messages.Messages)), agenttest.Line(messages.Messages)}, errors.Join(err, failure))
	}
	must(r.T, r.store.IndexWords(ctx))
	for _, text := range []string{"note", "ECLAIR", "麒麟", "nul", "byte", "pie", "the"} {
		page, err := r.store.Search(ctx, store.SearchFilter{Query: search.Parse(text), Limit: 100})
		hits := []string{}
		for _, hit := range page.Hits {
			hits = append(hits, fmt.Sprint(hit.Session.ID, hit.Seq, hit.Snippet))
		}
		note("search "+text, hits, err)
		if len(hits) == 0 {
			r.T.Fatalf("%q finds nothing", text)
		}
	}
	stats, err := r.store.Stats(ctx, store.StatsFilter{Borders: []session.Time{waitsBegin - 400*86_400_000, waitsBegin, waitsBegin + 400*86_400_000}})
	note("stats", stats, err)
	entries, err := r.store.Timeline(ctx, session.TimelineFilter{Limit: 100})
	for i := range entries {
		entries[i].ID = 0
	}
	note("timeline", entries, err)
	acts, err := r.store.Acts(ctx, "apple", 0, 10)
	note("acts", acts, err)
	groups, err := r.store.AllGroups(ctx)
	note("groups", groups, err)
	return view
}

func TestPostgreSQLHoldsWhatSQLiteDoes(t *testing.T) {
	server, _ := pgtest.ForTest(t)
	home, archive := awkwardHome(t), filepath.Join(t.TempDir(), "archive.db")
	shared := func(t *testing.T) (*rig, string) {
		url, err := server.NewDatabase(t.Context())
		must(t, err)
		return newRigAt(t, home, url, "m"), url
	}
	bring := func(ctx context.Context, r *rig, progress func(store.Imported)) (store.Imported, error) {
		return r.store.Import(ctx, archive, progress)
	}
	quiet := func(store.Imported) {}
	local := newRigAt(t, home, archive, "m")
	local.use()
	want := local.view()

	t.Run("by reading the same files", func(t *testing.T) {
		r, _ := shared(t)
		r.use()
		equal(t, "the view", r.view(), want)
	})
	t.Run("by an import after reading them", func(t *testing.T) {
		r, _ := shared(t)
		r.sync()
		n, err := bring(t.Context(), r, quiet)
		must(t, err)
		equal(t, "counts", n, store.Imported{Total: n.Total, Present: n.Total})
		equal(t, "the view", r.view(), want)
	})

	must(t, os.Remove(home.Path(newClaude("éclair").File())))
	local.sync()
	want = local.view()
	t.Run("by an import that is interrupted and repeated", func(t *testing.T) {
		r, url := shared(t)
		files := func() (all [2]string) {
			for i, suffix := range []string{"", "-wal"} {
				data, err := os.ReadFile(archive + suffix)
				must(t, err)
				all[i] = string(data)
			}
			return all
		}
		before := files()
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		some, err := bring(ctx, r, func(store.Imported) { interrupt() })
		equal(t, "interrupted", errors.Is(err, context.Canceled) && some.Copied > 0, true)
		for _, present := range []int{some.Copied, some.Total} {
			n, err := bring(t.Context(), r, quiet)
			must(t, err)
			equal(t, "counts", n, store.Imported{Total: some.Total, Present: present, Copied: some.Total - present})
			equal(t, "the view", r.view(), want)
		}
		equal(t, "the archive is as it was", files() == before, true)

		other := newRigAt(t, home, url, "other")
		r.restart()
		equal(t, "nothing is left to read", r.index.tree.hasWork(), false)
		for _, prompt := range []string{"on SQLite", "on PostgreSQL"} {
			c := &agenttest.Claude{ID: "apple", Clock: agenttest.Clock{At: time.UnixMilli(int64(waitsBegin))}}
			home.Append(c.File(), c.Record("user", object{"uuid": prompt, "message": object{"role": "user", "content": prompt}}))
			local.sync()
			if prompt == "on SQLite" {
				local.wait(3)
				_, err = bring(t.Context(), r, quiet)
				must(t, err)
			} else {
				r.sync()
			}
			equal(t, "after going on "+prompt, r.view(), local.view())
		}

		other.sync()
		want := r.list()
		equal(t, "the last prompt", slices.Contains(r.texts("apple", session.Prompt), "on PostgreSQL"), true)
		_, err = bring(t.Context(), other, quiet)
		must(t, err)
		equal(t, "the totals, once a second machine has brought the same sessions", r.list().Clients, want.Clients)
	})
}
