package store

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"whowaits/internal/history/cost"
	"whowaits/internal/history/search"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/session"
)

// farRig returns a store that reaches its database through a relay.
func farRig(t *testing.T, location, machine string, delay time.Duration) (*rig, *pgtest.Relay) {
	t.Helper()
	relay, err := pgtest.NewRelay(t.Context(), location, delay)
	must(t, err)
	t.Cleanup(func() { must(t, relay.Close()) })
	return newRigAt(t, relay.URL, session.Machine{ID: machine, Name: machine}), relay
}

// firstReads returns what the index makes of n new transcripts, each of another day.
func firstReads(prefix string, n int) (updates []Update) {
	for i := range n {
		id := fmt.Sprint(prefix, i)
		b := turn(id, session.Now().Add(-time.Duration(i)*24*time.Hour))
		b.Add(session.Message{Kind: session.Result, CallID: id, At: b.Last})
		b.Add(session.Message{Kind: session.Usage, Model: "model", Tokens: &session.Tokens{Output: 7}, At: b.Last})
		b.Anchors = []uint64{session.KeyOf(id, "first"), session.KeyOf(id, "next")}
		updates = append(updates, Update{
			SessionID: id, Batch: b, Found: true, First: true, Whole: true, Modified: session.Now(),
			Cursor: &Cursor{Stream: id, Path: "/" + id}, File: &File{Path: "/" + id, Stream: id}, Kept: &Kept{Agent: "claude"},
		})
	}
	return updates
}

func TestRoundTrips(t *testing.T) {
	r, relay := farRig(t, newLocation(t), "far", 0)
	// Every connection first gets to prepare the statements.
	costs := func(what string, most int64, do func(n int)) {
		t.Helper()
		for n := range readers {
			do(n)
		}
		before := relay.Trips.Load()
		do(readers)
		if trips := relay.Trips.Load() - before; trips < 1 || trips > most {
			t.Errorf("%s takes %d round trips, and not 1 to %d", what, trips, most)
		}
	}
	costs("storing 100 new sessions", 8, func(n int) { r.ingest(firstReads(fmt.Sprint("s", n, "-"), 100)...) })
	r.retention.Period = 1000 * 24 * time.Hour
	costs("that with a retention period", 8, func(n int) { r.ingest(firstReads(fmt.Sprint("kept", n, "-"), 10)...) })
	equal(t, "sessions, prompts and calls", r.sums(), [3]int{440, 440, 440})
	costs("reading a cursor", 1, func(int) {
		c, err := r.Cursor(t.Context(), "s0-0")
		must(t, err)
		equal(t, "messages stored", c.Stored, 5)
	})
	costs("a rename", 5, func(n int) {
		_, err := r.Label(t.Context(), "s0-0", func(l *session.Labels) { l.UserName, l.PinnedAt = fmt.Sprint("name ", n), 1 })
		must(t, err)
	})
	costs("filling in what format 1 lacked", 10, func(int) {
		must(t, r.exec(t.Context(), "forget", `UPDATE sessions SET spending = NULL, haystack = ''`))
		must(t, r.prepare(t.Context()))
	})
	equal(t, "it has its spending", len(r.session("s0-0").Spending) > 0, true)
	connected := map[string]bool{"s0-1": true, "s0-2": true, "s0-3": true}
	for name, c := range map[string]struct {
		filter ListFilter
		most   int64
	}{
		"the first page": {ListFilter{}, 1},
		"a later page":   {ListFilter{Before: new(PositionOf(new(r.session("s0-9").Session)))}, 1},
		"a client":       {ListFilter{Client: new("claude")}, 1},
		"the pinned":     {ListFilter{Pinned: true}, 1},
		"an id":          {ListFilter{IDPart: "s1-"}, 1},
		"a project":      {ListFilter{Project: shop, Machine: "far"}, 2},
		"a query":        {ListFilter{Query: "s2-"}, 2},
		"that on a host": {ListFilter{Query: "s2-", Machine: "far"}, 2},
	} {
		c.filter.Limit, c.filter.Connected = 50, connected
		costs("listing "+name, c.most, func(int) {
			page, err := r.List(t.Context(), c.filter)
			must(t, err)
			equal(t, "rows of "+name, len(page.Sessions) > 0, true)
		})
	}
	for i := range 30 {
		r.ingest(editing(fmt.Sprint("editor", i), shop, session.Now(), "cart.go"))
	}
	costs("listing who changed a file", 6, func(int) {
		page, err := r.List(t.Context(), ListFilter{Limit: 50, Changed: "cart.go"})
		must(t, err)
		equal(t, "edits", [2]any{len(page.Edits), page.Edits["editor7"].Path}, [2]any{30, shop + "/cart.go"})
	})
	for r.WordBacklog() > 0 {
		must(t, r.IndexWords(t.Context()))
	}
	costs("a search", 5, func(int) {
		page, err := r.Search(t.Context(), SearchFilter{Query: search.Parse("s2"), Limit: 20})
		must(t, err)
		equal(t, "hits", len(page.Hits), 20)
	})
}

func TestRoundTripsOfOneTurnAreFew(t *testing.T) {
	r, _ := farRig(t, newLocation(t), "far", 5*time.Millisecond)
	const n = 35
	updates := firstReads("s", n)
	r.ingest(updates...)
	for i := range updates {
		u := &updates[i]
		u.Batch, u.Cursor.Stored, u.Cursor.Revision = turn(u.SessionID+" again", session.Now()), 5, 1
	}
	var commits []int
	r.OnCommit(func(c Commit) { commits = append(commits, len(c.Changes)) })
	r.ingest(updates...)
	// Each costs a round trip at least, so a slower machine only makes more commits.
	if len(commits) < 2 || commits[0] > int(turnTime/(10*time.Millisecond))+1 {
		t.Errorf("the sessions of each commit: %v", commits)
	}
	equal(t, "sessions, prompts and calls", r.sums(), [3]int{n, 2 * n, 2 * n})
}

func TestTotalsHoldWhenMachinesWriteAtOnce(t *testing.T) {
	const machines, own, common = 3, 20, 10
	location := newLocation(t)
	var rigs []*rig
	for m := range machines {
		rigs = append(rigs, newRigAt(t, location, session.Machine{ID: fmt.Sprint("m", m)}))
	}
	var writing sync.WaitGroup
	for m, r := range rigs {
		writing.Go(func() {
			for _, updates := range [][]Update{firstReads("common", common), firstReads(fmt.Sprint("own", m, "-"), own)} {
				_, stored := r.Ingest(t.Context(), updates)
				_, labelled := r.Label(t.Context(), fmt.Sprint("common", m), func(l *session.Labels) { l.PinnedAt = 1 })
				if err := errors.Join(stored, labelled); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writing.Wait()
	const all = machines*own + common
	r := rigs[0]
	equal(t, "sessions, prompts and calls", r.sums(), [3]int{all, all, all})
	used, err := r.Used(t.Context(), UsageFilter{Prices: new(cost.Table)})
	must(t, err)
	equal(t, "tokens", used.Tokens.Output, 7*all)
	page, err := r.List(t.Context(), ListFilter{Limit: 1, Pinned: true})
	must(t, err)
	equal(t, "pinned", page.Total, machines)
}

func TestAForeseenAnswerYieldsToAWrite(t *testing.T) {
	r := newRig(t)
	must(t, r.SetMute(t.Context(), "/old", true))
	must(t, r.writeIfRoom(t.Context(), func(x *tx) error {
		muted := func() (all [3]bool) {
			for i, folder := range []string{"/old", "/new", "/never"} {
				all[i] = x.exists(`SELECT 1 FROM notify_mutes WHERE directory = ?`, folder)
			}
			return all
		}
		x.foresee(func() { muted() })
		equal(t, "at first", muted(), [3]bool{true, false, false})
		x.exec(`DELETE FROM notify_mutes`)
		x.exec(`INSERT INTO notify_mutes (directory) VALUES (?)`, "/new")
		equal(t, "after writes", muted(), [3]bool{false, true, false})
		x.exec(`INSERT INTO notify_mutes (directory) SELECT '/never'`)
		equal(t, "after a write with no arguments", muted(), [3]bool{false, true, true})
		return nil
	}))
}

func TestADeferredWriteThatFailsStoresNothing(t *testing.T) {
	r := newRig(t)
	for _, thenRead := range []bool{false, true} {
		err := r.writeIfRoom(t.Context(), func(x *tx) error {
			for _, folder := range []string{"/a", "/a", "/b"} {
				x.exec(`INSERT INTO notify_mutes (directory) VALUES (?)`, folder)
			}
			if thenRead {
				_, _ = x.one(`SELECT 1`, nil, new(int))
			}
			return nil
		})
		equal(t, "failed", err != nil, true)
		equal(t, "mutes", r.count("notify_mutes"), 0)
	}
}

func TestANewSessionThatComesTwiceInOneWriteIsStoredOnce(t *testing.T) {
	r := newRig(t)
	updates := append(firstReads("s", 2), firstReads("s", 1)...)
	r.ingest(updates...)
	equal(t, "overtaken", updates[2].Overtaken, true)
	equal(t, "sessions, prompts and calls", r.sums(), [3]int{2, 2, 2})
}
