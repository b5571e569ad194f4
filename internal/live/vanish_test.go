package live

import (
	"math"
	"testing"
	"time"

	"whowaits/internal/session"
)

// ended returns the row of "s" as its status and outcome.
func (r *rig) ended() string { return string(r.row().Status) + " " + string(r.row().Outcome) }

func (r *rig) digest() (d struct {
	Outcomes       []session.Outcome
	Waited         time.Duration
	Waits, Unknown int
	AtLeast        bool
}) {
	r.t.Helper()
	r.must(r.hub.Flush(r.t.Context()))
	stored, err := r.store.Digest(r.t.Context(), 1, math.MaxInt64, 100)
	r.must(err)
	for _, e := range stored.Endings {
		d.Outcomes = append(d.Outcomes, e.Outcome)
	}
	d.Waited, d.Waits, d.Unknown, d.AtLeast = time.Duration(stored.WaitedMS)*time.Millisecond, stored.Waits, stored.Unknown, stored.AtLeast
	return d
}

func TestAKilledAgentStaysUntilSeen(t *testing.T) {
	for _, status := range []session.Status{session.Working, session.Blocked} {
		t.Run(string(status), func(t *testing.T) {
			inRig(t, func(r *rig) {
				r.begin()
				r.after(time.Second, status)
				r.report()
				r.pass(exitGrace)
				died := session.Now()
				for range 2 {
					r.equal("row", []any{r.ended(), r.row().Connected, r.row().Since}, []any{"done vanished", false, died})
					r.restart()
				}
				r.hub.Seen("s")
				r.restart()
				r.status(session.Gone)
				r.equal("digest", r.digest().Outcomes, []session.Outcome{session.Vanished})
				r.equal("timeline", r.timeline(), map[session.Status]string{
					session.Working: "idle 1s working 1.3s gone", session.Blocked: "idle 1s working 1s blocked 300ms gone",
				}[status])
			})
		})
	}
}

func TestWhatIsNoLossInMidTurn(t *testing.T) {
	for name, leave := range map[string]func(*rig){
		"an interrupt and an exit": func(r *rig) {
			r.transcript(answer, ends(session.Cancelled))
			r.report()
		},
		"an interrupt with no record, and an exit at once": func(r *rig) {
			r.after(0, session.Idle)
			r.report()
		},
		"idle after some words, and an exit at once": func(r *rig) {
			r.transcript(answer)
			r.after(0, session.Idle)
			r.report()
		},
		"an interrupt whose record is read late": func(r *rig) {
			end := ends(session.Cancelled)
			end.At = session.Now()
			r.report()
			r.pass(time.Minute)
			r.transcript(end)
		},
		"/clear": func(r *rig) {
			next := says(session.Idle)
			next.SessionID = "next"
			r.report(next)
		},
		"an exit from a dialog": func(r *rig) {
			r.transcript(ends(session.Cancelled))
			r.after(0, session.Idle)
			dialog := says(session.Blocked)
			dialog.Reason = session.Dialog
			r.report(dialog)
			r.report()
		},
		"a source's outage": func(r *rig) { r.hub.Rebuild("agent", nil) },
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				r.begin()
				r.pass(time.Second)
				leave(r)
				r.pass(time.Second)
				r.status(session.Gone)
				r.restart()
				r.status(session.Gone)
				r.equal("endings", len(r.digest().Outcomes), 0)
			})
		})
	}
}

func TestALateResultCorrectsALoss(t *testing.T) {
	inRig(t, func(r *rig) {
		r.begin()
		r.pass(time.Second)
		end := ends(session.Completed)
		end.At = session.Now()
		r.report()
		r.pass(time.Minute)
		r.transcript(answer, end)
		r.equal("row", []any{r.ended(), r.row().Since, r.row().LastWords}, []any{"done completed", end.At, "all done"})
		r.hub.Seen("s")
		r.equal("digest", r.digest().Outcomes, []session.Outcome{session.Completed})
	})
}

func TestResumingAKilledSessionIsLookingAtIt(t *testing.T) {
	inRig(t, func(r *rig) {
		r.begin()
		r.report()
		r.after(time.Minute, session.Idle)
		r.equal("row", r.ended(), "idle ")
		r.equal("digest", r.digest().Outcomes, []session.Outcome{session.Vanished})
	})
}

func TestASessionThatIsResumedAtOnceIsNotInItsDeadTurn(t *testing.T) {
	inRig(t, func(r *rig) {
		holds := func(pid int) session.Observation {
			return session.Observation{SessionID: "s", Source: session.SourceProcess, Holder: "s", HeldSince: session.Now(), Status: session.Unknown, PID: pid}
		}
		r.report(holds(7))
		r.pass(time.Minute)
		r.transcript(session.Message{Kind: session.TurnStart}, answer)
		r.status(session.Working)
		r.pass(time.Millisecond)
		r.report()
		r.pass(exitGrace)
		r.equal("row", r.ended(), "done vanished")
		r.hub.Seen("s")
		r.pass(startSlack / 2)
		r.report(holds(8))
		r.pass(time.Minute)
		r.equal("resumed", r.ended(), "idle ")
	})
}

func TestAKillInAHerdrPane(t *testing.T) {
	for name, c := range map[string]struct {
		pid        int
		lastStatus session.Status
		unseen     bool
		want       string
	}{
		"that still shows work":     {7, session.Working, false, "done vanished"},
		"whose last status is idle": {7, session.Idle, false, "done vanished"},
		"whose last status is done": {7, session.Idle, true, "done vanished"},
		"that only Herdr sees":      {0, session.Working, false, "gone "},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				hook, pane := hookSays(session.Working), says(session.Working)
				hook.PID, pane.Source = c.pid, session.SourceHerdr
				r.hub.Update("herdr", []session.Observation{pane})
				if c.pid != 0 {
					r.report(hook)
				}
				r.pass(time.Minute)
				pane.Status, pane.Unseen, pane.At = c.lastStatus, c.unseen, session.Now()
				r.hub.Update("herdr", []session.Observation{pane})
				r.hub.Update("herdr", nil)
				r.pass(session.Tick)
				r.report()
				r.pass(time.Second)
				r.equal("row", r.ended(), c.want)
				r.equal("digest", r.digest().Outcomes, []session.Outcome{session.Vanished})
			})
		})
	}
}
