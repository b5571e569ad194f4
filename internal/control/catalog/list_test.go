package catalog

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// Between two pages, sessions start, speak, end and resume, under clocks that
// disagree. No row may repeat, and one that nothing touched may not be missed.
func TestAPassOverChangingSessions(t *testing.T) {
	r, run := newRig(t), 0
	rapid.Check(t, func(rt *rapid.T) {
		run++
		list := store.FolderList{Directory: r.ws.Dir, SourceType: fmt.Sprint("run", run), PinnedFirst: rapid.Bool().Draw(rt, "organized")}
		hosted := map[string]bool{}
		untouched := map[string]bool{}
		act := func() string {
			id, at := fmt.Sprint(run, "-", rapid.IntRange(0, 7).Draw(rt, "id")), session.Time(rapid.IntRange(1, 6).Draw(rt, "at"))
			must(t, r.Store.NoteHosting(t.Context(), session.Hosting{SessionID: id, Directory: r.ws.Dir, SourceType: list.SourceType, CreatedAt: at}))
			hosted[id] = true
			switch rapid.SampledFrom([]string{"start", "start", "speak", "finish", "end", "pin"}).Draw(rt, "action") {
			case "speak":
				r.index(id, r.say("go", at))
			case "finish":
				r.endTurn(id, at)
			case "end":
				r.endTurn(id, at)
				delete(hosted, id)
			case "pin":
				_, err := r.Organize(t.Context(), id, Organization{Pinned: new(true)})
				must(t, err)
			}
			return id
		}
		for range rapid.IntRange(1, 12).Draw(rt, "before") {
			untouched[act()] = true
		}
		seen := map[string]bool{}
		for q := (ListQuery{FolderList: list, Size: rapid.IntRange(1, 3).Draw(rt, "size")}); ; {
			q.Live = slices.Collect(maps.Keys(hosted))
			page, err := r.List(t.Context(), q)
			must(t, err)
			if len(page.Sessions) > q.Size || page.Next != "" && len(page.Sessions) < q.Size {
				rt.Fatalf("a page of %d has %d rows", q.Size, len(page.Sessions))
			}
			for _, s := range page.Sessions {
				if seen[s.ID] {
					rt.Fatalf("%s came twice", s.ID)
				}
				seen[s.ID] = true
				delete(untouched, s.ID)
			}
			q.Cursor = page.Next
			if q.Cursor == "" {
				break
			}
			for range rapid.IntRange(0, 3).Draw(rt, "between") {
				delete(untouched, act())
			}
		}
		if len(untouched) > 0 {
			rt.Fatalf("missed %v", untouched)
		}
	})
}
