package live

import (
	"testing"
	"time"

	"whowaits/internal/session"
)

func TestATurnThatEndedBeforeItsSessionWasNamed(t *testing.T) {
	for name, c := range map[string]struct {
		late         bool
		held, stored time.Duration // after the turn
		want         session.Status
	}{
		"its record came first":         {late: true, held: -time.Second, want: session.Done},
		"its record comes later":        {late: true, held: -time.Second, stored: 3 * time.Second, want: session.Done},
		"it was resumed since":          {late: true, held: time.Second, want: session.Idle},
		"its source would have said so": {held: -time.Second, want: session.Idle},
	} {
		inRig(t, func(r *rig) {
			r.pass(time.Minute)
			at := session.Now()
			record := func() {
				r.transcript(session.Message{Kind: session.Prompt, Text: "go", At: at}, session.Message{Kind: session.TurnEnd, Outcome: session.Failed, At: at + 5})
			}
			r.pass(2 * time.Second)
			if c.stored == 0 {
				record()
			}
			o := says(session.Idle)
			o.HeldSince, o.ShowsLate = at.Add(c.held), c.late
			r.report(o)
			o.ShowsLate = false
			r.report(o)
			if c.stored != 0 {
				r.pass(c.stored)
				record()
			}
			r.pass(2 * time.Second)
			r.equal(name, r.row().Status, c.want)
		})
	}
}
