package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/session"
)

// lists has every shape of list, with the index that serves it.
var lists = []struct {
	FolderList
	index string
}{
	{FolderList{}, "folder"},
	{FolderList{Archived: true}, "folder"},
	{FolderList{ParentID: "s00"}, "parent"},
	{FolderList{SourceType: DefaultSource}, "source"},
	{FolderList{SourceType: "bot"}, "source"},
	{FolderList{SourceType: "bot", SourceID: "7"}, "source_id"},
	{FolderList{PinnedFirst: true}, "folder"},
	{FolderList{PinnedFirst: true, SourceType: "bot"}, "source"},
	{FolderList{PinnedFirst: true, PinnedOnly: true}, "folder"},
	{FolderList{PinnedFirst: true, Ungrouped: true}, "group"},
	{FolderList{PinnedFirst: true, GroupID: "g"}, "group"},
}

func TestEveryFolderListIsReadInTheOrderOfAnIndex(t *testing.T) {
	r := newRig(t)
	for _, list := range lists {
		for _, after := range []*ListPosition{nil, {At: 1, ID: "a"}, {Pinned: list.PinnedFirst, At: 1, ID: "a"}} {
			query, args := (&FolderFilter{FolderList: list.FolderList, After: after, Limit: 1}).query()
			var plan []string
			must(t, r.read(t.Context(), func(t *tx) (err error) {
				var step string
				plan, err = collect(t, `EXPLAIN QUERY PLAN `+query, args, &step, new(int), new(int), new(int), &step)
				return err
			}))
			for _, step := range plan {
				ranged := strings.Contains(step, "INDEX sessions_by_"+list.index+" ") && strings.Contains(step, "pinned=?")
				if strings.Contains(step, "TEMP B-TREE") || strings.Contains(step, "sessions") && !ranged {
					t.Errorf("%+v after %v: %q", list, after, plan)
				}
			}
		}
	}
}

func TestEveryFolderListPagesThroughWhatItHolds(t *testing.T) {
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
		change, err := r.Label(ctx, id, func(f *session.Labels) {
			*f = session.Labels{PinnedAt: session.Time(i % 3 / 2), GroupID: []string{"g", "", "", ""}[i/2%4], Color: []string{"red", "", ""}[i/3%3], Archived: i%9 == 8}
		})
		must(t, err)
		all, ids = append(all, change.Session), append(ids, id)
	}
	for _, list := range lists {
		f := FolderFilter{FolderList: list.FolderList, Limit: 2, Live: ids}
		f.Directory = shop
		var got, want []ListPosition
		for i := range all {
			if f.holds(&all[i]) {
				want = append(want, f.PositionOf(&all[i]))
			}
		}
		for more := true; more; f.After = &got[len(got)-1] {
			page, err := r.FolderPage(ctx, f)
			must(t, err)
			for i := range page {
				got = append(got, f.PositionOf(&page[i]))
			}
			more = len(page) > 0
		}
		equal(t, fmt.Sprintf("%+v", list), got, slices.SortedFunc(slices.Values(want), ListPosition.Compare))
	}
}
