package live

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"whowaits/internal/session"
)

func anyEntry(*session.Transition) bool { return true }

func (r *rig) stored() int {
	entries, err := r.store.Timeline(context.Background(), session.TimelineFilter{Limit: 10_000})
	r.must(err)
	return len(entries)
}

func (r *rig) flip(times int) {
	for i := range times {
		r.after(time.Millisecond, []session.Status{session.Working, session.Blocked}[i%2])
	}
}

func TestTheRingAndTheStoreEachKeepTheirShare(t *testing.T) {
	inRig(t, func(r *rig) {
		r.flip(ringSize + 10)
		r.pass(time.Second)
		count := func() []int { return []int{len(r.hub.Recent(10_000, anyEntry)), r.stored()} }
		r.equal("within a second", count(), []int{ringSize, ringSize + 10})
		newest := r.hub.Recent(1, anyEntry)[0]
		r.restart()
		r.equal("after a restart", count(), []int{ringSize, ringSize + 10})
		r.equal("the newest", r.hub.Recent(1, anyEntry)[0].At, newest.At)
		r.pass(ringAge)
		r.equal("after three quiet days", count(), []int{0, ringSize + 10})
		r.pass(87 * 24 * time.Hour)
		r.equal("after ninety", count(), []int{0, 0})
	})
}

// troubledStore cannot read its timeline, and fails or hangs on writes.
type troubledStore struct {
	Store
	failing atomic.Bool
	hang    chan struct{}
}

func (*troubledStore) Timeline(context.Context, session.TimelineFilter) ([]session.Transition, error) {
	return nil, errors.New("unreadable")
}

func (s *troubledStore) AppendTimeline(ctx context.Context, entries []session.Transition) error {
	<-s.hang
	if s.failing.Load() {
		return errors.New("disk full")
	}
	return s.Store.AppendTimeline(ctx, entries)
}

func TestATroubledStoreStallsNothingAndLosesNothing(t *testing.T) {
	inRig(t, func(r *rig) {
		troubled := &troubledStore{Store: r.store, hang: make(chan struct{})}
		troubled.failing.Store(true)
		r.wrap = func(Store) Store { return troubled }
		r.restart()
		r.flip(3)
		r.pass(time.Second)
		r.after(0, session.Blocked)
		r.equal("while it hangs", []any{r.row().Status, len(r.hub.Recent(10, anyEntry))}, []any{session.Blocked, 4})
		close(troubled.hang)
		r.pass(time.Minute)
		troubled.failing.Store(false)
		r.pass(retryDelay)
		r.equal("stored", r.stored(), 4)
	})
}

func TestASlowSubscriberIsDropped(t *testing.T) {
	inRig(t, func(r *rig) {
		_, slow := r.hub.Subscribe()
		_, quick := r.hub.Subscribe()
		for i := range backlog + 2 {
			status := []session.Status{session.Working, session.Blocked}[i%2]
			r.after(time.Millisecond, status)
			r.equal("change", (<-quick.Changes).Rows[0].Status, status)
		}
		got := 0
		for range slow.Changes {
			got++
		}
		r.equal("changes before the drop", got, backlog)
	})
}

func TestCompleteAwaitsEveryFeed(t *testing.T) {
	inRig(t, func(r *rig) {
		r.stop()
		r.start()
		r.hub.Indexing(session.Progress{Complete: true})
		r.equal("before", r.hub.View().Progress.Complete, false)
		r.hub.Rebuild("agent", nil)
		r.equal("after", r.hub.View().Progress.Complete, true)
	})
}
