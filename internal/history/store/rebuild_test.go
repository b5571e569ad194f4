package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"whowaits/internal/auth"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/search"
	"whowaits/internal/session"
)

var here = session.Machine{ID: "m", Name: "here"}

// wreck is the bytes of an archive, to be damaged.
type wreck struct {
	db, log, snapshot []byte
	roots             map[string]int
}

const (
	wreckSessions = 24
	wreckEntries  = 200
)

var sound struct {
	sync.Once
	wreck
}

// wreckOf returns an archive whose larger tables have several pages, as it is just after a
// crash: its log holds the last three timeline entries. No session has a transcript.
func wreckOf(t testing.TB) wreck {
	t.Helper()
	sound.Do(func() { sound.wreck = buildWreck(t) })
	return wreck{bytes.Clone(sound.db), bytes.Clone(sound.log), nil, sound.roots}
}

func buildWreck(t testing.TB) (w wreck) {
	t.Helper()
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "sound.db")
	s, err := Open(ctx, path, here)
	must(t, err)
	defer func() { must(t, s.Close()) }()
	var updates []Update
	for i := range wreckSessions {
		id := fmt.Sprintf("s%02d", i)
		u := Update{SessionID: id, Batch: turn("word"+id+strings.Repeat(" pad", 60), session.Time(1000+i))}
		u.Cursor, u.File = &Cursor{Stream: id, Path: "/gone/" + id, Position: 9}, &File{Path: "/gone/" + id, Stream: id}
		updates = append(updates, u)
	}
	// The first chunk of "long" is closed, and takes several pages.
	noise := make([]byte, openChunkSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	updates = append(updates, Update{SessionID: "long", Batch: said(1000, session.Message{Kind: session.Prompt, Text: fmt.Sprintf("%x", noise)})},
		Update{SessionID: "long", Batch: turn("ending", 2000)}, Update{SessionID: "deleted", Batch: turn("secret", 2000)})
	_, err = s.Ingest(ctx, updates)
	must(t, err)
	_, err = s.Label(ctx, "s03", func(f *session.Labels) { f.UserName, f.PinnedAt = "Mine", 5 })
	entries := make([]session.Transition, wreckEntries)
	for i := range entries {
		entries[i] = session.Transition{At: session.Time(5000 + i), SessionID: "s01", Machine: here, From: session.Working, To: session.Done, PrevMS: new(int64(1))}
		entries[i].Title = strings.Repeat("t", 100)
	}
	must(t, errors.Join(err, s.Delete(ctx, "deleted"), s.AddDevice(ctx, auth.Device{ID: "d", Name: "phone", Hash: "h"}, ""),
		s.AppendTimeline(ctx, entries[3:]), s.IndexWords(ctx)))
	must(t, s.SaveSnapshot(ctx, path+".snapshot"))
	w.snapshot, err = os.ReadFile(path + ".snapshot")
	must(t, err)
	for i := range 3 {
		must(t, s.AppendTimeline(ctx, entries[i:i+1]))
	}
	w.roots = map[string]int{}
	must(t, s.read(ctx, func(t *tx) error {
		var name string
		var root int
		return t.each(`SELECT name, rootpage FROM sqlite_schema`, nil, []any{&name, &root}, func() error { w.roots[name] = root; return nil })
	}))
	w.log, err = os.ReadFile(path + "-wal")
	must(t, err)
	w.db, err = os.ReadFile(path)
	must(t, err)
	return w
}

func (w *wreck) page(n int) []byte { return w.db[(n-1)*pageSize:][:pageSize] }

// pageWith returns the last page of some kind that holds text.
func (w *wreck) pageWith(kind byte, text string) []byte {
	for n := len(w.db) / pageSize; ; n-- {
		if page := w.page(n); page[0] == kind && bytes.Contains(page, []byte(text)) {
			return page
		}
	}
}

func (w *wreck) write(t testing.TB) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "damaged.db")
	must(t, errors.Join(os.WriteFile(path, w.db, 0o600), os.WriteFile(path+"-wal", w.log, 0o600)))
	if w.snapshot != nil {
		must(t, os.WriteFile(path+".snapshot", w.snapshot, 0o600))
	}
	return path
}

func remainsAt(path string) Remains {
	return Remains{Damaged: path, Snapshot: path + ".snapshot", Originals: originals.In(filepath.Dir(path)), Forgotten: &Forgotten{}}
}

// rebuild rebuilds w, and checks what must hold whatever the damage.
func (w *wreck) rebuild(t *testing.T) (*rig, Losses) {
	t.Helper()
	from, to := w.write(t), filepath.Join(t.TempDir(), "new.db")
	losses, err := Rebuild(t.Context(), remainsAt(from), to, here)
	must(t, err)
	if after, _ := os.ReadFile(from); !bytes.Equal(after, w.db) {
		t.Error("the damaged file was changed")
	}
	r := newRigAt(t, to, here)
	all, err := r.records(t.Context(), `WHERE listed = 1`)
	must(t, err)
	var sums [3]int
	for _, record := range all {
		if record.ID == "deleted" {
			t.Error("a deleted session came back")
		}
		r.texts(record.ID)
		sums[1], sums[2] = sums[1]+record.Prompts, sums[2]+record.Calls
		if record.ParentID == "" {
			sums[0]++
		}
	}
	equal(t, "totals", r.sums(), sums)
	return r, losses
}

func TestRebuildLosesNothingThatCanBeRead(t *testing.T) {
	for name, damage := range map[string]func(*wreck){
		"the first page": func(w *wreck) { clear(w.page(1)) },
		"all that is derived": func(w *wreck) {
			for name, root := range w.roots {
				if strings.Contains(name, "_by_") || slices.Contains([]string{"postings", "texts", "calls", "edits", "day_stats", "client_totals"}, name) {
					clear(w.page(root))
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := wreckOf(t)
			damage(&w)
			r, losses := w.rebuild(t)
			equal(t, "harmed sessions", losses.Sessions, nil)
			equal(t, "totals", r.sums(), [3]int{wreckSessions + 1, wreckSessions + 2, wreckSessions + 1})
			equal(t, "entries", r.count("timeline"), wreckEntries)
			equal(t, "devices", r.count("devices"), 1)
			equal(t, "labels", r.session("s03").Labels, session.Labels{UserName: "Mine", PinnedAt: 5})
			r.finds("words07", SearchFilter{Kinds: search.KindOf(session.Reply).Set()}, "s07 3 "+search.KindNames[search.KindOf(session.Reply)])
			stats, err := r.Stats(t.Context(), StatsFilter{Borders: []session.Time{0, 86_400_000}})
			must(t, err)
			equal(t, "time spent", stats.Total.WorkingMS, wreckEntries)
		})
	}
}

func TestRebuildKeepsTheRestOfAConversation(t *testing.T) {
	t.Parallel()
	w := wreckOf(t)
	var first []byte
	db, err := sql.Open("sqlite", SQLiteDSN(w.write(t)))
	must(t, err)
	must(t, errors.Join(db.QueryRowContext(t.Context(), `SELECT data FROM chunks ORDER BY size DESC`).Scan(&first), db.Close()))
	w.db[bytes.Index(w.db, first[len(first)-40:])] ^= 1

	_, err = OpenCopy(t.Context(), w.write(t), filepath.Join(t.TempDir(), "copy.db"), &Forgotten{}, true)
	equal(t, "a backup finds the damage", IsDamage(err), true)
	r, losses := w.rebuild(t)
	equal(t, "harmed sessions", losses.Sessions, []LostSession{{ID: "long", Title: losses.Sessions[0].Title, Messages: 1}})
	equal(t, "the damaged file is said to be needed", strings.Contains(losses.Summary(), OnlyCopy), true)
	equal(t, "messages", r.texts("long"), []string{gapNotice, "ending", "ending", "ending"})
}

func TestRebuildKeepsConversationsThatLostTheirRows(t *testing.T) {
	t.Parallel()
	for _, snapshot := range []bool{false, true} {
		w := wreckOf(t)
		clear(w.pageWith(tableLeaf, "Mine"))
		if snapshot {
			clear(w.page(w.roots["sqlite_autoindex_sessions_1"]))
			w.snapshot = sound.snapshot
		}
		r, losses := w.rebuild(t)
		equal(t, "sessions", r.count("sessions"), wreckSessions+1)
		equal(t, "messages", len(r.texts("s03")), 3)
		equal(t, "it has its name", r.session("s03").UserName == "Mine", snapshot)
		equal(t, "what may be lost", losses.Kinds, []string{"names and labels"})
	}
}

func TestRebuildReadsOnPastDamageAndFillsInFromTheSnapshot(t *testing.T) {
	t.Parallel()
	w := wreckOf(t)
	root := page(w.page(w.roots["timeline"]))
	cells, _ := root.cells()
	leaf := page(w.page(int(bigEndian.Uint32(cells[1]))))
	lost := leaf.uint16(3)
	clear(leaf)
	r, _ := w.rebuild(t)
	equal(t, "entries", r.count("timeline"), wreckEntries-lost)

	w.snapshot = sound.snapshot
	clear(w.page(w.roots["devices"]))
	r, _ = w.rebuild(t)
	equal(t, "entries and devices, with a snapshot", [2]int{r.count("timeline"), r.count("devices")}, [2]int{wreckEntries, 1})
	stats, err := r.Stats(t.Context(), StatsFilter{Borders: []session.Time{0, 86_400_000}})
	must(t, err)
	equal(t, "time spent", stats.Total.WorkingMS, wreckEntries)
}

func TestInspectTellsDamageFromATornEnd(t *testing.T) {
	for name, tc := range map[string]struct {
		change  func(*wreck)
		damaged bool
	}{
		"a sound log":      {func(*wreck) {}, false},
		"no log":           {func(w *wreck) { w.log = nil }, false},
		"a torn end":       {func(w *wreck) { w.log = w.log[:len(w.log)-100] }, false},
		"an early frame":   {func(w *wreck) { w.log[500] ^= 1 }, true},
		"the log's header": {func(w *wreck) { w.log[17] ^= 1 }, true},
		"an empty file":    {func(w *wreck) { w.db = nil }, true},
	} {
		w := wreckOf(t)
		tc.change(&w)
		equal(t, name, IsDamage(Inspect(w.write(t))), tc.damaged)
	}
}

func TestANewerArchiveIsNotRebuilt(t *testing.T) {
	t.Parallel()
	w := wreckOf(t)
	path := w.write(t)
	db, err := sql.Open("sqlite", SQLiteDSN(path))
	must(t, err)
	_, err = db.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`)
	must(t, errors.Join(err, db.Close()))
	_, opening := Open(t.Context(), path, here)
	_, copying := OpenCopy(t.Context(), path, path+".copy", &Forgotten{}, true)
	_, rebuilding := Rebuild(t.Context(), remainsAt(path), path+".rebuilt", here)
	for _, err := range []error{opening, copying, rebuilding} {
		if !errors.Is(err, ErrNewer) || IsDamage(err) {
			t.Errorf("got %v, want ErrNewer", err)
		}
	}
}

// A new table must be copied by Rebuild, or else be one that it can do without.
func TestRebuildKnowsEveryTable(t *testing.T) {
	known := []string{
		"goose_db_version", "sqlite_sequence", "imported", "machines", "census", "originals",
		"sessions", "session_stats", "chunks", "anchors", "cursors",
		"client_totals", "filing_totals", "day_stats", "texts", "postings", "dropped_texts", "calls", "edits", "session_writes",
	}
	for _, table := range plainTables {
		known = append(known, table.name)
	}
	w := wreckOf(t)
	db, err := sql.Open("sqlite", SQLiteDSN(w.write(t)))
	must(t, err)
	var others sql.NullString
	list, args := listOf(known)
	must(t, errors.Join(db.QueryRowContext(t.Context(),
		`SELECT group_concat(name) FROM sqlite_schema WHERE type = 'table' AND name NOT IN `+list, args...).Scan(&others), db.Close()))
	equal(t, "tables that would be lost", others.String, "")
}

func FuzzRebuild(f *testing.F) {
	f.Add(uint8(7), uint16(3), []byte{0xff, 0xff}, false)
	f.Add(uint8(60), uint16(5000), []byte{0x81, 0x80, 0x7f}, true)
	f.Add(uint8(0), uint16(100), []byte{5, 0, 0, 0xff, 0xff}, false)
	f.Fuzz(func(t *testing.T, page uint8, at uint16, garbage []byte, cut bool) {
		w := wreckOf(t)
		offset := (int(page)*pageSize + int(at)%pageSize) % len(w.db)
		copy(w.db[offset:], garbage)
		if cut {
			w.db = w.db[:offset]
		}
		w.rebuild(t)
	})
}
