package live

import (
	"errors"
	"testing"
	"time"

	"whowaits/internal/session"
)

func (r *rig) snoozed(want bool) {
	r.t.Helper()
	r.equal("snoozed", r.hub.Row("s").SnoozedUntil != 0, want)
}

func TestASnoozeEnds(t *testing.T) {
	for name, end := range map[string]func(*rig){
		"at its time":     func(r *rig) { r.pass(51 * time.Minute) },
		"when woken":      func(r *rig) { r.must(r.hub.Snooze("s", 0)) },
		"at a new status": func(r *rig) { r.after(time.Second, session.Working) },
		"at a new wait":   func(r *rig) { r.after(time.Second, session.Working); r.after(time.Second, session.Blocked) },
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				r.after(0, session.Blocked)
				r.must(r.hub.Snooze("s", session.Now().Add(time.Hour)))
				r.pass(10 * time.Minute)
				r.snoozed(true)
				r.status(session.Blocked)
				end(r)
				r.snoozed(false)
			})
		})
	}
}

func TestASnoozeOutlastsARestart(t *testing.T) {
	inWatchingRig(t, func(r *rig) {
		waiting := says(session.Blocked)
		r.report(waiting)
		r.pass(time.Minute)
		r.must(r.hub.Snooze("s", session.Now().Add(3*time.Hour)))
		r.restart(waiting)
		r.snoozed(true)
		r.pass(3 * time.Hour)
		r.snoozed(false)
	})
}

func TestASnoozeNeedsARowAndANearTime(t *testing.T) {
	inRig(t, func(r *rig) {
		r.equal("with no row", errors.Is(r.hub.Snooze("s", 0), session.ErrNotFound), true)
		r.after(0, session.Blocked)
		_, refused := errors.AsType[*session.Refusal](r.hub.Snooze("s", session.Now().Add(longestSnooze+time.Second)))
		r.equal("refused", refused, true)
		r.snoozed(false)
	})
}

func TestASeenResultThatIsSnoozedReturnsAsFinished(t *testing.T) {
	inRig(t, func(r *rig) {
		r.after(0, session.Working)
		r.transcript(prompt)
		r.pass(time.Second)
		r.transcript(answer, ends(session.Completed))
		r.after(time.Second, session.Idle)
		r.pass(time.Minute)
		r.status(session.Done)
		r.hub.Seen("s")
		r.status(session.Idle)
		r.must(r.hub.Snooze("s", session.Now().Add(time.Hour)))
		r.snoozed(true)
		r.pass(time.Hour + time.Second)
		r.snoozed(false)
		r.status(session.Done)
	})
}
