package live

import (
	"testing"
	"time"

	"whowaits/internal/session"
)

func TestLeavingASessionIsNoWorkWhenItsHooksTellFirst(t *testing.T) {
	inRig(t, func(r *rig) {
		hook := hookSays(session.Idle)
		hook.Holder = "its hooks"
		r.report(says(session.Idle), hook)
		r.pass(time.Minute)
		busy := says(session.Working)
		r.report(busy, hook)
		hook.SessionID = "next"
		r.report(busy, hook)
		r.pass(2 * idleGrace)
		r.status(session.Idle)
	})
}
