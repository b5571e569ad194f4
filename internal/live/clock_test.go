package live

import (
	"testing"
	"time"

	"whowaits/internal/session"
)

const year = 365 * 24 * time.Hour

// jump sets the clock forward by d until the test ends.
func (r *rig) jump(d time.Duration) {
	session.ShiftClock(d)
	r.t.Cleanup(func() { session.ShiftClock(-d) })
}

// newest returns the entry that was written last, whatever its date.
func (r *rig) newest() session.Transition {
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	return *r.hub.entries["s"].newest
}

func TestAWaitAcrossAClockJumpHasNoDuration(t *testing.T) {
	for _, by := range []time.Duration{year, time.Hour, -time.Hour, -year} {
		inRig(t, func(r *rig) {
			r.begin()
			r.after(time.Second, session.Blocked)
			r.jump(by)
			r.pass(tidyEvery)
			r.equal("the row", []any{r.row().Status, r.row().Since}, []any{session.Blocked, session.Time(0)})

			r.after(time.Second, session.Working)
			r.equal("the wait", []any{r.newest().PrevMS, r.newest().At}, []any{(*int64)(nil), session.Now()})
			r.after(3*time.Second, session.Blocked)
			r.equal("the work after it", r.newest().PrevMS, new(int64(3000)))
		})
	}
}

func TestAWaitAcrossASleepKeepsItsDuration(t *testing.T) {
	inRig(t, func(r *rig) {
		r.after(time.Second, session.Blocked)
		r.after(9*time.Hour, session.Working)
		r.equal("timeline", r.timeline(), "blocked 9h0m0s working")
	})
}

func TestTurnsStillFinishOnceAfterTheClockIsSetBack(t *testing.T) {
	for _, midTurn := range []bool{false, true} {
		inRig(t, func(r *rig) {
			r.begin()
			r.finish(session.Completed)
			r.hub.Seen("s")
			key := r.hub.entries["s"].Watermark
			if midTurn {
				r.begin()
			}
			r.jump(-time.Hour)
			if !midTurn {
				r.begin()
			}
			last := r.finish(session.Completed)
			r.status(session.Done)
			r.equal("the sort key has moved on", r.hub.entries["s"].Watermark > key, true)

			r.hub.Seen("s")
			r.pass(2 * time.Hour)
			r.hub.Rebuild("agent", []session.Observation{last})
			r.status(session.Idle)
		})
	}
}

func TestAWildClockPrunesNoEntry(t *testing.T) {
	inRig(t, func(r *rig) {
		r.flip(4)
		r.jump(year)
		r.pass(3 * pruneEvery)
		r.equal("in memory and stored", []int{len(r.hub.Recent(10, anyEntry)), r.stored()}, []int{4, 4})
	})
}

func TestNoEntryIsPrunedWhileTheClockMayYetBeCorrected(t *testing.T) {
	inRig(t, func(r *rig) {
		r.flip(4)
		r.stop()
		r.pass(year) // a new process cannot tell this from a wrong clock
		r.start()
		r.pass(probation - time.Second)
		r.equal("at first", r.stored(), 4)
		r.pass(pruneEvery)
		r.equal("later", r.stored(), 0)
	})
}

func TestADateAfterALongSilenceIsBelievedOnceItsEntriesHaveStood(t *testing.T) {
	inRig(t, func(r *rig) {
		r.flip(4)
		r.stop()
		r.pass(year)
		r.start()
		r.flip(2)
		for _, want := range []int{6, 6, 2} {
			r.pass(3 * 24 * time.Hour)
			r.restart()
			r.pass(session.ClockDoubt)
			r.equal("stored", r.stored(), want)
		}
	})
}
