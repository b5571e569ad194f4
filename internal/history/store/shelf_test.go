package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/session"
)

// shelves has every shape of list, with the index that serves it.
var shelves = []struct {
	Shelf
	index string
}{
	{Shelf{}, "folder"},
	{Shelf{Archived: true}, "folder"},
	{Shelf{ParentID: "s00"}, "parent"},
	{Shelf{SourceType: DefaultSource}, "source"},
	{Shelf{SourceType: "bot"}, "source"},
	{Shelf{SourceType: "bot", SourceID: "7"}, "source_id"},
	{Shelf{PinnedFirst: true}, "folder"},
	{Shelf{PinnedFirst: true, SourceType: "bot"}, "source"},
	{Shelf{PinnedFirst: true, PinnedOnly: true}, "folder"},
	{Shelf{PinnedFirst: true, Ungrouped: true}, "group"},
	{Shelf{PinnedFirst: true, GroupID: "g"}, "group"},
}

func TestEveryShelfIsReadInTheOrderOfAnIndex(t *testing.T) {
	if postgres != nil {
		t.Skip("PostgreSQL plans by the size of a table, so the benchmarks show this")
	}
	r := newRig(t)
	for _, shelf := range shelves {
		for _, after := range []*Place{nil, {At: 1, ID: "a"}, {Pinned: shelf.PinnedFirst, At: 1, ID: "a"}} {
			query, args := (&ShelfFilter{Shelf: shelf.Shelf, After: after, Limit: 1}).query()
			var plan []string
			must(t, r.read(t.Context(), func(t *tx) (err error) {
				var step string
				plan, err = collect(t, `EXPLAIN QUERY PLAN `+query, args, &step, new(int), new(int), new(int), &step)
				return err
			}))
			for _, step := range plan {
				ranged := strings.Contains(step, "INDEX sessions_by_"+shelf.index+" ") && strings.Contains(step, "pinned=?")
				if strings.Contains(step, "TEMP B-TREE") || strings.Contains(step, "sessions") && !ranged {
					t.Errorf("%+v after %v: %q", shelf, after, plan)
				}
			}
		}
	}
}

func TestEveryShelfPagesThroughWhatItHolds(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	_, err := r.SaveGroup(ctx, shop, func([]session.Group) (session.Group, error) { return session.Group{ID: "g"}, nil })
	must(t, err)
	var all []session.Session
	var ids []string
	for i := range 60 {
		id := fmt.Sprintf("s%02d", i)
		must(t, r.NoteHosting(ctx, session.Hosting{
			SessionID: id, Directory: shop, CreatedAt: session.Time(1000 + i%4),
			SourceType: []string{"", "bot", DefaultSource, "bot", ""}[i%5], SourceID: []string{"", "7"}[i%2],
		}))
		if b := turn(id, session.Time(1000+i%4)); i%7 != 6 { // the rest are live, with nothing said
			if i%11 == 10 {
				b.Details.ParentID = "s00"
			}
			r.ingest(Update{SessionID: id, Batch: b})
		}
		change, err := r.File(ctx, id, func(f *session.Filing) {
			*f = session.Filing{PinnedAt: session.Time(i % 3 / 2), GroupID: []string{"g", "", "", ""}[i/2%4], Color: []string{"red", "", ""}[i/3%3], Archived: i%9 == 8}
		})
		must(t, err)
		all, ids = append(all, change.Session), append(ids, id)
	}
	for _, shelf := range shelves {
		f := ShelfFilter{Shelf: shelf.Shelf, Limit: 2, Live: ids}
		f.Directory = shop
		var got, want []Place
		for i := range all {
			if f.holds(&all[i]) {
				want = append(want, f.PlaceOf(&all[i]))
			}
		}
		for more := true; more; f.After = &got[len(got)-1] {
			page, err := r.Shelved(ctx, f)
			must(t, err)
			for i := range page {
				got = append(got, f.PlaceOf(&page[i]))
			}
			more = len(page) > 0
		}
		equal(t, fmt.Sprintf("%+v", shelf), got, slices.SortedFunc(slices.Values(want), Place.Compare))
	}
}
