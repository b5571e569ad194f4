package store

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"whowaits/internal/session"
)

// forkOf returns a session that has 20 turns in common with all others, and then one of its own.
func forkOf(i int) Update {
	u := Update{SessionID: fmt.Sprint("fork-", i), Batch: turn(fmt.Sprint("own ", i), session.Time(1000+i))}
	for j := range 20 {
		copied := turn(fmt.Sprint("copied ", j), session.Time(100-j)).Messages
		u.Batch.Messages = slices.Concat(copied, u.Batch.Messages)
		u.Batch.Anchor(copied[0].Key)
	}
	return u
}

func TestTheWorkOfForksGrowsWithTheirNumber(t *testing.T) {
	allocations := func(n int) float64 {
		r := newRig(t)
		updates := make([]Update, n)
		for i := range updates {
			updates[i] = forkOf(i)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for some := range slices.Chunk(updates, 15) {
			r.ingest(some...)
		}
		runtime.ReadMemStats(&after)
		if got, want := r.sums(), [3]int{n, 20 + n, 20 + n}; got != want {
			t.Errorf("the sessions, prompts and calls are %v, want %v", got, want)
		}
		return float64(after.Mallocs - before.Mallocs)
	}
	if few, many := allocations(30), allocations(120); many > 5*few {
		t.Errorf("30 forks take %v allocations, and 120 take %v", few, many)
	}
}

func TestANewForkWritesOnlyTheRelativesThatItChanges(t *testing.T) {
	r := newRig(t)
	r.ingest(forkOf(2), forkOf(3), forkOf(4))
	for _, c := range []struct{ fork, written int }{{5, 1}, {1, 5}} { // the first to go on is the original
		changes, err := r.Ingest(t.Context(), []Update{forkOf(c.fork)})
		must(t, err)
		if len(changes) != c.written {
			t.Errorf("fork %d wrote %d sessions, want %d", c.fork, len(changes), c.written)
		}
	}
	if got := r.session("fork-4").ForkedFrom; got != "fork-1" || r.sums() != [3]int{5, 25, 25} {
		t.Errorf("it is forked from %q, and the sums are %v", got, r.sums())
	}
}

func (t *tx) outline(r *row) (found []session.Message, err error) {
	err = t.eachOutline([]int64{r.key}, nil, outlines{}, func(_ *row, outline []session.Message) { found = outline })
	return found, err
}
