package store

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	"whowaits/internal/session"
)

func part(id string, details session.Details) Update {
	b := turn(id, 1000)
	b.Details.Merge(details)
	return Update{SessionID: id, Batch: b}
}

// listed returns the ids on a list, and checks that every count of it agrees.
func (r *rig) listed(f ListFilter) (ids []string) {
	r.t.Helper()
	f.Limit = 100
	page, err := r.List(r.t.Context(), f)
	must(r.t, err)
	for i := range page.Sessions {
		ids = append(ids, page.Sessions[i].ID)
	}
	equal(r.t, "the total", page.Total, len(ids))
	slices.Sort(ids)
	return ids
}

// top is listed for the top level, which must be the same in its folder's list.
func (r *rig) top() []string {
	r.t.Helper()
	ids := r.listed(ListFilter{})
	inFolder, err := r.FolderPage(r.t.Context(), FolderFilter{FolderList: FolderList{Directory: shop}, Limit: 100})
	must(r.t, err)
	active, archived, err := r.CountInFolder(r.t.Context(), shop)
	must(r.t, err)
	equal(r.t, "in the folder, and counted", []int{len(inFolder), active, r.sums()[0] - archived}, []int{len(ids), len(ids), len(ids)})
	return ids
}

func TestTheTopLevelDoesNotDependOnTheOrderOfReading(t *testing.T) {
	updates := []Update{
		part("parent", session.Details{}), part("child", session.Details{ParentID: "parent"}), part("grandchild", session.Details{ParentID: "child"}),
		part("orphan", session.Details{ParentID: "unread"}), part("the orphan's", session.Details{ParentID: "orphan"}),
		part("its own", session.Details{ParentID: "its own"}),
		{Batch: session.Batch{Names: map[string]string{"unread": "Only a name"}}},
		part("helper", session.Details{Helper: true}), part("lost helper", session.Details{Helper: true, ParentID: "unread"}),
		part("reviewer", session.Details{Helper: true, ParentID: "parent"}),
	}
	for seed := range uint64(6) {
		r := newRig(t)
		rand.New(rand.NewPCG(seed, 1)).Shuffle(len(updates), func(i, j int) { updates[i], updates[j] = updates[j], updates[i] })
		for some := range slices.Chunk(updates, int(seed*seed)+1) {
			r.ingest(some...)
		}
		equal(t, "the top", r.top(), []string{"its own", "orphan", "parent"})
		equal(t, "under the parent", r.listed(ListFilter{Parent: "parent"}), []string{"child", "reviewer"})
		equal(t, "every call counts", r.sums()[2], 9)
		equal(t, "a helper can be read", r.texts("helper"), []string{"helper", "helper", "helper"})
	}
}

func TestAnOrphanGoesUnderItsParentWithItsLabels(t *testing.T) {
	r := newRig(t)
	r.ingest(part("child", session.Details{ParentID: "parent"}))
	_, err := r.Label(t.Context(), "child", func(l *session.Labels) { l.UserName = "Mine" })
	must(t, err)
	mine := ListFilter{Query: "Mine"}
	equal(t, "before", [][]string{r.top(), r.listed(mine)}, [][]string{{"child"}, {"child"}})

	changes, err := r.Ingest(t.Context(), []Update{part("parent", session.Details{})})
	must(t, err)
	equal(t, "readers are told", []any{changes[1].ID, changes[1].Catalog, changes[1].IsEdit()}, []any{"child", true, true})
	equal(t, "after", [][]string{r.top(), r.listed(mine), r.listed(ListFilter{Parent: "parent", Query: "Mine"})},
		[][]string{{"parent"}, nil, {"child"}})

	r.ingest(Update{SessionID: "parent", Mode: Replace, Corrects: true})
	equal(t, "once the parent is found empty", [][]string{r.top(), r.listed(mine)}, [][]string{{"child"}, {"child"}})
}

func TestAFiledSubagentIsOnTheListOfItsLabel(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	_, err := r.SaveGroup(ctx, shop, func([]session.Group) (session.Group, error) { return session.Group{ID: "g"}, nil })
	must(t, err)
	label := func(id string, labels session.Labels) {
		_, err := r.Label(ctx, id, func(l *session.Labels) { *l = labels })
		must(t, err)
	}
	filed := map[string]session.Labels{"pinned": {PinnedAt: 1}, "archived": {Archived: true}, "helper": {GroupID: "g"}}
	for id, labels := range filed {
		r.ingest(part(id, session.Details{ParentID: "parent", Helper: id == "helper"}))
		label(id, labels)
	}
	equal(t, "an orphan", r.session("pinned").Orphan, true)
	r.ingest(part("parent", session.Details{}))
	equal(t, "an orphan still", r.session("pinned").Orphan, false)
	lists := func() [][]string {
		return [][]string{r.top(), r.listed(ListFilter{Pinned: true}), r.listed(ListFilter{Archived: true}), r.listed(ListFilter{Group: "g"})}
	}
	equal(t, "filed", lists(), [][]string{{"helper", "parent", "pinned"}, {"pinned"}, {"archived"}, {"helper"}})
	equal(t, "under the parent", r.listed(ListFilter{Parent: "parent"}), []string{"helper", "pinned"})
	for id := range filed {
		label(id, session.Labels{})
	}
	equal(t, "unfiled", lists(), [][]string{{"parent"}, nil, nil, nil})
}

func TestTheSubagentOfASessionThatIsKeptOutDoesNotSurface(t *testing.T) {
	location, ctx := newLocation(t), t.Context()
	laptop, server := newRigAt(t, location, session.Machine{ID: "1"}), newRigAt(t, location, session.Machine{ID: "2"})
	laptop.ingest(part("early", session.Details{ParentID: "deleted"}))
	must(t, laptop.write(ctx, func(t *tx) error { t.deleteAny("deleted"); return nil }))
	laptop.ingest(part("late", session.Details{ParentID: "deleted"}))
	equal(t, "of one that was deleted", laptop.top(), nil)

	exclude := func(folders ...string) {
		_, err := laptop.Keep(ctx, Retention{Excluded: folders, Covering: func(dir string) string { return map[string]string{"/secret": dir}[dir] }})
		must(t, err)
	}
	parent := part("parent", session.Details{})
	parent.Batch.Details.Directory = "/secret"
	laptop.ingest(parent, part("ours", session.Details{ParentID: "parent"}))
	server.ingest(part("theirs", session.Details{ParentID: "parent"}))
	exclude("/secret")
	server.ingest(part("their later one", session.Details{ParentID: "parent"}))
	equal(t, "of one that is hidden", server.top(), nil)
	exclude()
	equal(t, "once it is back", [][]string{server.listed(ListFilter{}), server.listed(ListFilter{Parent: "parent"})},
		[][]string{{"parent"}, {"ours", "their later one", "theirs"}})
}

func TestAFilterFindsTheWorkspace(t *testing.T) {
	r := newRig(t)
	r.ingest(part("a", session.Details{}), part("b", session.Details{}))
	must(t, r.SavePresence(t.Context(), []session.Presence{{SessionID: "a", Workspace: "Acme/wN"}}))
	equal(t, "stored", r.listed(ListFilter{Query: " acme/WN "}), []string{"a"})
	page, err := r.List(t.Context(), ListFilter{Limit: 5, Query: "acme", Connected: map[string]bool{"a": true, "b": true}})
	must(t, err)
	equal(t, "connected", []int{len(page.Connected), page.Total}, []int{1, 0})
}

// formatOne makes a database with only the first migration, and returns a function that runs SQL in it.
func formatOne(t *testing.T, location string) (exec func(string)) {
	s, err := New(location, session.Machine{ID: "m"})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	dialect, folder := goose.DialectSQLite3, "sqlite"
	if s.database.remote {
		dialect, folder = goose.DialectPostgres, "postgres"
	}
	migrator, err := newMigrator(s.database.writer.db, dialect, folder)
	must(t, err)
	_, err = migrator.UpTo(t.Context(), 1)
	must(t, err)
	return func(query string) {
		t.Helper()
		_, err := s.database.writer.db.ExecContext(t.Context(), query)
		must(t, err)
	}
}

func TestTheOrphansOfFormatOneAreListed(t *testing.T) {
	location := newLocation(t)
	exec := formatOne(t, location)
	schema, err := migrations.ReadFile("migrations/sqlite/0001_initial.sql")
	must(t, err)
	table, _, _ := strings.Cut(strings.SplitAfter(string(schema), "UNIQUE,")[1], ");")
	var columns, blanks string
	for _, column := range regexp.MustCompile(`(?m)^ +(\w+) +(\w+)`).FindAllStringSubmatch(table, -1) {
		columns, blanks = columns+", "+column[1], blanks+", "+map[string]string{"TEXT": "''", "INTEGER": "0"}[column[2]]
	}
	for id, parent := range map[string]string{"parent": "", "child": "parent", "orphan": "unread", "pinned": "unread", "archived": "parent", "left": "deleted"} {
		exec(fmt.Sprintf(`INSERT INTO sessions (id%s) VALUES ('%s'%s)`, columns, id, blanks))
		exec(fmt.Sprintf(`UPDATE sessions SET parent_id = '%s' WHERE id = '%s'`, parent, id))
	}
	exec(`UPDATE sessions SET machine = 'm', listed = 1, last_seen = 1, client = 'claude', directory = '/src/shop', turn = '{}'`)
	exec(`UPDATE sessions SET pinned = 1, pinned_at = 1, workspace = 'Acme/w1' WHERE id IN ('parent', 'pinned')`)
	exec(`UPDATE sessions SET archived = 1 WHERE id IN ('archived', 'left')`)
	exec(`UPDATE sessions SET title = 'Café', haystack = 'café' WHERE id = 'orphan'`)
	exec(`INSERT INTO tombstones VALUES ('deleted', '', 'deleted', '', '', 0, 0, '')`)
	exec(`INSERT INTO client_totals VALUES ('m', 'claude', 1, 0, 0, 0, 0, 0, 0, 0, 1)`)
	exec(`INSERT INTO filing_totals VALUES (0, 1, '', 'claude', 'm', 1)`)

	r := newRigAt(t, location, session.Machine{ID: "m"})
	equal(t, "upgraded", [][]string{r.top(), r.listed(ListFilter{Pinned: true}), r.listed(ListFilter{Query: "acme/w1"})},
		[][]string{{"orphan", "parent", "pinned"}, {"parent", "pinned"}, {"parent", "pinned"}})
	equal(t, "a filed subagent", r.listed(ListFilter{Archived: true}), []string{"archived"})
	equal(t, "orphans", []bool{r.session("orphan").Orphan, r.session("archived").Orphan}, []bool{true, false})
	for query, want := range map[string][]string{"cafe": {"orphan"}, "Claude Code": r.top(), "shop/": r.top()} {
		equal(t, query, r.listed(ListFilter{Query: query}), want)
	}
	r.ingest(part("unread", session.Details{}))
	equal(t, "with their parent", [][]string{r.top(), r.listed(ListFilter{Pinned: true})}, [][]string{{"parent", "pinned", "unread"}, {"parent", "pinned"}})
}

func TestEveryListIsReadInTheOrderOfAnIndex(t *testing.T) {
	r := newRig(t)
	for _, f := range append(everyLabel(1), ListFilter{Query: "a"}, ListFilter{Parent: "p"}, ListFilter{Parent: "p", Client: new("codex")}) {
		matching := f.conditions()
		var plan []string
		must(t, r.read(t.Context(), func(t *tx) (err error) {
			var step string
			plan, err = collect(t, `EXPLAIN QUERY PLAN `+selectSessions+matching.where()+newestFirst, append(matching.args, 1), &step, new(int), new(int), new(int), &step)
			return err
		}))
		if text := strings.Join(plan, "\n"); strings.Contains(text, "TEMP B-TREE") || !strings.Contains(text, "nested=?") && !strings.Contains(text, "parent_id=?") {
			t.Errorf("%+v: %q", f, plan)
		}
	}
}
