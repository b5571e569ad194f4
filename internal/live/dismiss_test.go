package live

import (
	"errors"
	"testing"
	"time"

	"whowaits/internal/session"
)

func hookSays(status session.Status) session.Observation {
	o := says(status)
	o.Source, o.Heard = session.SourceHook, o.At
	return o
}

func (r *rig) dismiss() {
	r.t.Helper()
	ask, err := r.hub.Dismiss("s")
	r.must(err)
	r.equal("another machine must be asked", ask != nil, false)
	r.status(session.Gone)
}

func TestADismissedRowReturnsWhenItsSessionSpeaks(t *testing.T) {
	for name, speak := range map[string]func(*rig){
		"through its hooks":      func(r *rig) { r.report(hookSays(session.Blocked)) },
		"through its transcript": func(r *rig) { r.transcript(answer) },
	} {
		t.Run(name, func(t *testing.T) {
			inWatchingRig(t, func(r *rig) {
				stale := hookSays(session.Blocked)
				r.report(stale)
				r.transcript(prompt)
				r.pass(time.Minute)
				_, changes := r.hub.Subscribe()
				r.dismiss()
				r.equal("removed", (<-changes.Changes).Removed, []string{"s"})
				r.restart(stale)
				r.indexed()
				r.status(session.Gone)
				r.equal("connected, and the wait", []any{r.hub.Connected()["s"], r.digest().Waited}, []any{true, time.Minute})
				speak(r)
				r.status(session.Blocked)
			})
		})
	}
}

func TestADismissedRowEndsQuietly(t *testing.T) {
	inWatchingRig(t, func(r *rig) {
		stale := hookSays(session.Working)
		r.report(stale)
		r.pass(time.Second)
		r.dismiss()
		r.restart(stale)
		r.report()
		r.pass(time.Second)
		r.status(session.Gone)
		r.equal("timeline", r.timeline(), "working 1s unknown 1h0m0.3s gone")
		r.equal("endings", len(r.digest().Outcomes), 0)
	})
}

func TestARowThatIsKnownToHoldCannotBeDismissed(t *testing.T) {
	inRig(t, func(r *rig) {
		_, err := r.hub.Dismiss("s")
		r.equal("with no row", errors.Is(err, session.ErrNotFound), true)
		r.after(0, session.Blocked)
		_, err = r.hub.Dismiss("s")
		_, refused := errors.AsType[*session.Refusal](err)
		r.equal("refused", refused, true)
		r.status(session.Blocked)
	})
}

func TestAnUnreachableMachinesRowIsDismissedUntilItIsBack(t *testing.T) {
	inWatchingRig(t, func(r *rig) {
		r.hub.Join(func() {})
		r.hears("x", there("x", session.Unknown))
		ask, err := r.hub.Dismiss("s")
		r.must(err)
		r.equal("a reachable one is asked", ask.ID, "x")

		silent := there("x", session.Unknown)
		silent.Current = false
		r.hears("x", silent)
		r.dismiss()
		r.restart()
		r.hub.Join(func() {})
		r.hears("x", silent)
		r.status(session.Gone)
		r.hears("x", there("x", session.Blocked))
		r.status(session.Blocked)
	})
}
