package live

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// inWatchingRig is inRig with a watch file.
func inWatchingRig(t *testing.T, test func(r *rig)) {
	t.Helper()
	inRig(t, func(r *rig) {
		r.watchFile = filepath.Join(t.TempDir(), "watched")
		r.restart()
		test(r)
	})
}

// crash leaves the watch file as kill -9 would, and starts a hub an hour later.
func (r *rig) crash(found ...session.Observation) {
	last, err := os.ReadFile(r.watchFile)
	r.must(err)
	r.stop()
	r.must(os.WriteFile(r.watchFile, last, 0o600))
	r.stop = func() {}
	r.restart(found...)
}

func (r *rig) indexed() {
	r.hub.Indexing(session.Progress{Complete: true})
	r.pass(0)
}

func (r *rig) gaps() (all []string) {
	r.t.Helper()
	r.must(r.hub.Flush(r.t.Context()))
	u, err := r.store.Unwatched(r.t.Context(), session.TimelineFilter{Limit: 100})
	r.must(err)
	for _, g := range u.Gaps {
		all = append(all, fmt.Sprint(g.Cause, " ", g.Ended.Sub(g.Began)))
	}
	for _, p := range u.Spans {
		all = append(all, fmt.Sprint(p.Status, " at least ", p.Ended.Sub(p.Began), " ", p.Outcome))
	}
	return all
}

func TestAWaitThatDiedInAGap(t *testing.T) {
	for name, c := range map[string]struct {
		down   func(*rig, ...session.Observation)
		gap    string
		waited time.Duration
	}{
		"stopped": {(*rig).restart, "stopped 1h0m0s", 45 * time.Second},
		"killed":  {(*rig).crash, "crashed 1h0m1s", 44 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			inWatchingRig(t, func(r *rig) {
				r.begin()
				r.after(2*time.Second, session.Blocked)
				r.pass(45 * time.Second)
				c.down(r)
				resumed := session.Now()
				r.status(session.Gone) // its transcript may yet say how it ended
				r.indexed()
				r.equal("gaps", r.gaps(), []string{c.gap, fmt.Sprint("blocked at least ", c.waited, " found_gone")})
				for range 2 {
					r.equal("row", []any{r.ended(), r.row().Since, r.row().WatchedSince}, []any{"done found_gone", session.Time(0), resumed})
					r.restart()
					r.indexed()
				}
				r.hub.Seen("s")
				d := r.digest()
				r.equal("digest", []any{d.Outcomes, d.Waited, d.Waits, d.AtLeast}, []any{[]session.Outcome{session.FoundGone}, c.waited, 1, true})
				r.equal("timeline", r.timeline(), "idle 1s working 2s blocked")
			})
		})
	}
}

func TestWhatBecameOfATurnInAGap(t *testing.T) {
	for name, c := range map[string]struct {
		pid     int
		records []session.Message
		want    string
	}{
		"it finished":              {0, []session.Message{answer, ends(session.Completed)}, "done completed"},
		"it was interrupted":       {0, []session.Message{ends(session.Cancelled)}, "gone "},
		"it died":                  {0, []session.Message{answer}, "done found_gone"},
		"its process is not found": {1 << 30, nil, "done found_gone"},
	} {
		t.Run(name, func(t *testing.T) {
			inWatchingRig(t, func(r *rig) {
				r.begin()
				working := says(session.Working)
				working.PID = c.pid
				r.report(working)
				r.restart()
				for i := range c.records {
					c.records[i].At = session.Now().Add(-time.Minute)
				}
				r.transcript(c.records...)
				r.equal("complete before it is judged", r.hub.View().Progress.Complete, false)
				r.indexed()
				r.equal("row", []any{r.ended(), r.hub.View().Progress.Complete}, []any{c.want, true})
				r.equal("timeline", r.timeline(), "idle 1s working")
			})
		})
	}
}

func TestASourceThatIsDownAtTheStartEndsNoTurn(t *testing.T) {
	inWatchingRig(t, func(r *rig) {
		waiting := says(session.Blocked)
		r.hub.Update("herdr", []session.Observation{waiting})
		r.pass(time.Minute)
		r.restart()
		r.indexed()
		r.status(session.Gone)
		r.hub.Rebuild("herdr", []session.Observation{waiting})
		r.equal("row", []any{r.row().Status, r.row().Since}, []any{session.Blocked, waiting.At})
		r.equal("gaps", r.gaps(), []string{"stopped 1h0m0s"})
	})
}

func TestASecondStopBeforeTheJudgementLosesNothing(t *testing.T) {
	inWatchingRig(t, func(r *rig) {
		r.begin()
		r.pass(time.Minute)
		r.restart()
		r.restart()
		r.pass(indexPatience)
		r.equal("gaps", r.gaps(), []string{"stopped 1h0m0s", "stopped 1h0m0s", "working at least 1m0s found_gone"})
	})
}

func TestAWaitAcrossAGap(t *testing.T) {
	inWatchingRig(t, func(r *rig) {
		waiting := r.after(time.Second, session.Blocked)
		r.pass(time.Minute)
		r.restart(waiting)
		r.after(time.Second, session.Working)
		r.indexed()
		r.equal("one that goes on is whole", []any{r.gaps(), r.digest().Waited}, []any{[]string{"stopped 1h0m0s"}, time.Hour + 61*time.Second})

		r.pass(time.Second)
		waiting.At = 0
		r.restart(waiting)
		r.indexed()
		r.equal("one that began in it", []session.Time{r.row().Since, r.row().WatchedSince}, []session.Time{0, session.Now()})
		r.after(5*time.Second, session.Working)
		r.equal("spans", r.gaps()[2:], []string{"blocked at least 5s ", "working at least 1s "})
		d := r.digest()
		r.equal("digest", []any{d.Waited, d.Waits, d.Unknown}, []any{time.Hour + 66*time.Second, 2, 0})
	})
}

func TestASleepIsAGapAndASetClockIsNone(t *testing.T) {
	inRig(t, func(r *rig) {
		h := r.hub
		h.mu.Lock()
		h.noticeSleepLocked(tick{session.Now(), 0})
		h.noticeSleepLocked(tick{h.lastTick.at.Add(busyEvery), 0})
		h.noticeSleepLocked(tick{h.lastTick.at.Add(time.Hour), time.Hour})
		h.noticeSleepLocked(tick{h.lastTick.at.Add(8 * time.Hour), time.Hour})
		h.lastTick = tick{}
		h.mu.Unlock()
		r.equal("gaps", r.gaps(), []string{"asleep 8h0m0s"})
		r.equal("at least", r.digest().AtLeast, false)
	})
}

func TestATurnThatEndsBeforeTheSleepIsNoticedDoesNotCountIt(t *testing.T) {
	inRig(t, func(r *rig) {
		r.begin()
		r.pass(time.Minute)
		r.hub.mu.Lock()
		r.hub.noticeSleepLocked(tickNow()) // and no tick follows
		r.hub.mu.Unlock()
		r.after(8*time.Hour, session.Blocked)
		r.equal("timeline", r.timeline(), "idle 1s working 8h1m0s blocked")
		s, err := r.store.Stats(r.t.Context(), store.StatsFilter{Borders: []session.Time{session.Now().Add(-24 * time.Hour), session.Now().Add(time.Hour)}})
		r.must(err)
		r.equal("worked", s.Total.WorkingMS, time.Minute.Milliseconds())
		r.equal("gaps", r.gaps(), []string{"asleep 8h0m0s"})
	})
}

func TestADamagedWatchFileInventsNoGap(t *testing.T) {
	inWatchingRig(t, func(r *rig) {
		r.stop()
		r.must(os.WriteFile(r.watchFile, []byte("12\n{"), 0o600))
		r.start()
		r.equal("gaps", len(r.gaps()), 0)
		r.restart()
		r.equal("the next", r.gaps(), []string{"stopped 1h0m0s"})
	})
}
