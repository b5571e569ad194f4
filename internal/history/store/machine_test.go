package store

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"whowaits/internal/session"
)

func TestFiltersByMachine(t *testing.T) {
	location, ctx := newLocation(t), t.Context()
	laptop := newRigAt(t, location, session.Machine{ID: "1", Name: "laptop"})
	server := newRigAt(t, location, session.Machine{ID: "2", Name: "server"})
	for id, r := range map[string]*rig{"a": laptop, "b": server, "c": server} {
		r.ingest(Update{SessionID: id, Batch: turn("word "+id, 1000)})
		must(t, r.AppendTimeline(ctx, []session.Transition{{SessionID: id, Machine: r.machine, At: 1000, To: session.Idle}}))
	}
	check := func(machine string, want int) {
		t.Helper()
		page, err := laptop.List(ctx, ListFilter{Limit: 10, Machine: machine})
		must(t, err)
		stats, err := laptop.Stats(ctx, StatsFilter{Borders: []session.Time{0, 86_400_000}, Machine: machine})
		must(t, err)
		entries, err := laptop.Timeline(ctx, session.TimelineFilter{Limit: 10, Machine: machine})
		must(t, err)
		calls := 0
		for _, c := range page.Clients {
			calls += c.Calls
		}
		equal(t, "of "+machine, []int{page.Total, len(page.Sessions), calls, int(stats.Tools[Tool{Client: "claude"}].Calls), len(laptop.hits("word", SearchFilter{Machine: machine}))},
			[]int{want, want, want, want, want})
		for _, e := range entries {
			equal(t, "an entry's machine", machine == "" || machine == e.Machine.ID || machine == e.Machine.Name, true)
		}
		equal(t, "has entries", len(entries) > 0, want > 0)
	}
	for machine, want := range map[string]int{"": 3, "laptop": 1, "server": 2, "2": 2, "nowhere": 0} {
		check(machine, want)
	}
	must(t, laptop.SavePresence(ctx, []session.Presence{{SessionID: "b", PID: 7}}))
	check("laptop", 2)
	check("server", 1)
}

func TestLongValuesFailNoCommit(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(characters int) string { // it must not compress
		text := make([]rune, characters)
		for i := range text {
			text[i] = 0x10000 + random.Int32N(0xf0000)
		}
		return string(text)
	}
	id, child, long := session.Excerpt(noise(300), session.TitleLength), session.Excerpt(noise(300), session.TitleLength), noise(2000)
	top, part := turn("top", 1000), turn("part", 1000)
	top.Details = session.Details{Client: long, Directory: long, DeclaredFork: long}
	part.Details = session.Details{Client: noise(2000), Directory: long, ParentID: noise(2000)}
	r.ingest(Update{SessionID: id, Batch: top, Cursor: &Cursor{Stream: id, Path: long}}, Update{SessionID: child, Batch: part},
		Update{Cursor: &Cursor{Stream: long, Path: long}, File: &File{Path: long, Stream: long}}, Update{SessionID: long, Batch: top})
	must(t, r.NoteHosting(ctx, session.Hosting{SessionID: id, SourceType: noise(64), SourceID: noise(256)}))
	must(t, r.SavePresence(ctx, []session.Presence{{SessionID: long}, {SessionID: "live", Directory: long, Attention: session.Attention{Watermark: 1}}}))
	must(t, r.AppendTimeline(ctx, []session.Transition{{SessionID: long, At: 1}, {SessionID: id, At: 1, Directory: long}}))
	_, err := r.SaveGroup(ctx, long, func([]session.Group) (session.Group, error) { return session.Group{ID: "g"}, nil })
	must(t, err)
	for range 2 {
		must(t, r.SetMute(ctx, long, true))
	}
	equal(t, "stored", []int{r.count("sessions"), r.count("files"), r.count("cursors"), r.count("notify_mutes")}, []int{3, 1, 2, 1})
}

func TestPostgreSQLHasEveryTableOfSQLite(t *testing.T) {
	if postgres == nil {
		return
	}
	columns := func(r *rig, query string) map[string][]string {
		var table, column, kind string
		var required bool
		tables := map[string][]string{}
		must(t, r.read(t.Context(), func(t *tx) error {
			return t.each(query, nil, []any{&table, &column, &kind, &required}, func() error {
				tables[table] = append(tables[table], fmt.Sprint(column, " ", kind, " ", required))
				return nil
			})
		}))
		delete(tables, "goose_db_version")
		return tables
	}
	local := columns(newRigAt(t, filepath.Join(t.TempDir(), "test.db"), session.Machine{}), `
		SELECT t.name, c.name, c.type, c."notnull" OR c.pk > 0 FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name <> 'sqlite_sequence' ORDER BY c.cid`)
	shared := columns(newRig(t), `
		SELECT table_name, column_name,
			CASE data_type || COALESCE(collation_name, '') WHEN 'bigint' THEN 'INTEGER' WHEN 'bytea' THEN 'BLOB' WHEN 'textC' THEN 'TEXT' ELSE data_type END,
			is_nullable = 'NO'
		FROM information_schema.columns WHERE table_schema = 'public' ORDER BY ordinal_position`)
	equal(t, "there are tables", len(local) > 0, true)
	for table, want := range local {
		equal(t, table, shared[table], want)
	}
}
