package store

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"whowaits/internal/auth"
	"whowaits/internal/session"
)

// Rows of many sizes are moved about, at first without secure_delete, as in format 1.
func TestScrubLeavesNoWordAndHarmsNoRow(t *testing.T) {
	t.Parallel()
	const sessions = 90
	r, ctx, random := newRig(t), t.Context(), rand.New(rand.NewPCG(11, 3))
	secure := func(on int) {
		if postgres == nil {
			must(t, r.write(ctx, func(t *tx) error { return t.execOnce(fmt.Sprint(`PRAGMA secure_delete = `, on)) }))
		}
	}
	secure(0)
	turns := make([]int, sessions)
	for round := range 6 {
		var updates []Update
		var entries []session.Transition
		for _, i := range random.Perm(sessions)[:sessions*(6-round)/6] {
			words := []string{fmt.Sprintf("qq%03dz", i)}
			for range random.IntN(600) {
				words = append(words, fmt.Sprintf("qq%03dz%x", i, random.Uint32()))
			}
			text := strings.Join(words, " ")
			u := Update{SessionID: fmt.Sprint("s", i), Batch: turn(text, session.Time(1000+random.IntN(1e6)))}
			u.Batch.Details.Directory = fmt.Sprint("/", i%6)
			updates = append(updates, u)
			turns[i]++
			entries = append(entries, session.Transition{At: 5000, SessionID: fmt.Sprint("s", i), Machine: here, Detail: text})
		}
		r.ingest(updates...)
		must(t, errors.Join(r.AppendTimeline(ctx, entries), r.IndexWords(ctx)))
	}
	secure(1)
	for i := 0; i < sessions; i += 6 {
		must(t, r.Delete(ctx, fmt.Sprint("s", i)))
	}
	_, err := r.Keep(ctx, Retention{Excluded: []string{"/3"}, Covering: func(directory string) string {
		return map[string]string{"/3": "/3"}[directory]
	}})
	must(t, err)
	_, err = r.Prune(ctx)
	must(t, err)
	left := func() (deleted int) {
		var all []byte
		if postgres == nil {
			// The file's locks go with any descriptor of it, which is harmless with no other process about.
			for _, suffix := range []string{"", "-wal"} {
				data, err := os.ReadFile(r.Name() + suffix)
				must(t, err)
				all = append(all, data...)
			}
		}
		var data []byte
		must(t, r.read(ctx, func(t *tx) error {
			return t.each(`SELECT data FROM postings`, nil, []any{&data}, func() error { all = append(all, data...); return nil })
		}))
		for _, word := range regexp.MustCompile(`qq\d{3}z`).FindAll(all, -1) {
			if (word[2]+word[3]+word[4])%3 == 0 {
				deleted++
			}
		}
		return deleted
	}
	equal(t, "words are left at first", left() > 0, true)

	refusal := errors.New("not now")
	equal(t, "a failure is passed on", errors.Is(r.Scrub(ctx, func([]string) error { return refusal }), refusal), true)
	var told int
	for range 2 {
		must(t, r.Scrub(ctx, func(ids []string) error { told += len(ids); return nil }))
	}
	equal(t, "sessions that were passed on", told, sessions/3)
	equal(t, "words that are left", left(), 0)
	for i := 1; i < sessions; i += 3 {
		equal(t, "messages", len(r.texts(fmt.Sprint("s", i))), 3*turns[i])
	}
	equal(t, "a search still finds the others", strings.HasPrefix(r.hits("qq001z", SearchFilter{})[0], "s1 "), true)
	if postgres == nil {
		var verdict string
		must(t, r.reader.db.QueryRowContext(ctx, `PRAGMA integrity_check`).Scan(&verdict))
		equal(t, "SQLite's verdict", verdict, "ok")
	}
}

func TestAnOlderDatabaseUndoesNoDeletion(t *testing.T) {
	t.Parallel()
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "forgotten.jsonl")
	must(t, os.WriteFile(path, []byte(`{"deleted":"to`), 0o600))
	fill := func() *rig {
		r := newRig(t)
		forgotten, err := OpenForgotten(path)
		must(t, err)
		r.ingest(Update{SessionID: "gone", Batch: turn("a", 1000)}, Update{SessionID: "stays", Batch: turn("b", 1000)})
		for _, id := range []string{"revoked", "replaced", "stays"} {
			must(t, r.AddDevice(ctx, auth.Device{ID: id, Hash: id}, ""))
		}
		r.WriteDownIn(forgotten)
		return r
	}
	r := fill()
	must(t, errors.Join(r.Delete(ctx, "gone"), r.DeleteDevice(ctx, "revoked"), r.AddDevice(ctx, auth.Device{ID: "new", Hash: "new"}, "replaced")))

	older := fill()
	older.Lose(errors.New("it is being restored"))
	must(t, older.Connect(ctx, nil))
	equal(t, "sessions and devices", [2]int{older.count("sessions"), older.count("devices")}, [2]int{1, 1})
	older.ingest(Update{SessionID: "gone", Batch: turn("a", 1000)})
	equal(t, "totals", older.sums(), [3]int{1, 1, 1})
}

func FuzzFileFormats(f *testing.F) {
	f.Add([]byte{tableLeaf, 0, 0, 0, 1, 0, 10, 0, 0, 10, 0xff, 0x7f, 1, 6, 23})
	f.Add([]byte{indexInterior, 0, 20, 0, 1, 0, 14, 0, 0, 0, 0, 0, 1, 0xfc})
	f.Add([]byte("{\"census_of\":\"m\",\"taken_at\":5}\n{\"revoked\":1}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p := make(page, smallestPage)
		copy(p, data)
		if cells, sound := p.cells(); sound {
			for _, cell := range cells {
				p.overflow(cell)
			}
			p.unused(len(cells))
		}
		p.lastSchemaEntry()
		_, _ = commitsAfterDamage(bytes.NewReader(data))
		path := filepath.Join(t.TempDir(), "forgotten.jsonl")
		must(t, os.WriteFile(path, data, 0o600))
		_, err := OpenForgotten(path)
		must(t, err)
	})
}
