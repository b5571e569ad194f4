package live

import (
	"fmt"
	"strings"
	"testing"

	"whowaits/internal/session"
)

func TestARowSaysWhatCanBeDoneAndHowToGetTheRest(t *testing.T) {
	type remedies = map[session.Ability]string
	steerable := Steering{Typeable: true, HookAnswers: true, HookStops: true, HookWaits: true}
	hiding := Steering{Typeable: true, HookAnswers: true, HidesPrompt: true}
	inPane := func(o *session.Observation) {
		o.PID, o.Terminal = 7, session.Terminal{Kind: session.Tmux, Target: "%1", Socket: "/s"}
	}
	hooked := func(o *session.Observation) { o.Source, o.Started, o.Heard = session.SourceHook, o.At, o.At }
	inDaemon := func(o *session.Observation) { o.TakesReplies, o.TakesStops = true, true }
	bare := func(*session.Observation) {}
	for name, tc := range map[string]struct {
		agent  Steering
		status session.Status
		runs   func(*session.Observation)
		can    string
		whyNot remedies // a part of each
	}{
		"at work in a pane":   {steerable, session.Working, inPane, "[reply stop screen focus]", nil},
		"at rest in a pane":   {steerable, session.Idle, inPane, "[reply screen focus]", nil},
		"at work, no hooks":   {steerable, session.Working, bare, "[]", remedies{"reply": "`whowaits setup` and `whowaits away on`", "stop": "run `whowaits setup`"}},
		"at rest, with hooks": {steerable, session.Idle, hooked, "[]", remedies{"reply": "In away mode"}},
		"asking, no hooks":    {steerable, session.Blocked, inPane, "[reply stop screen focus]", remedies{"answer": "run `whowaits setup`."}},
		"asking, no opt-in":   {hiding, session.Blocked, hooked, "[]", remedies{"answer": "`whowaits setup claude --hide-prompt`", "reply": "Run it in one"}},
		"asking in a daemon":  {hiding, session.Blocked, inDaemon, "[reply stop]", remedies{"answer": "only in the agent's terminal"}},
		"hooks cannot answer": {Steering{Typeable: true}, session.Blocked, inPane, "[reply stop screen focus]", remedies{"answer": "the keys of Screen"}},
		"an unknown agent":    {Steering{}, session.Working, inPane, "[screen focus]", remedies{"reply": "no way to send", "stop": "no way to stop"}},
	} {
		t.Run(name, func(t *testing.T) {
			var row Row
			inRig(t, func(r *rig) {
				r.hub.mu.Lock()
				r.hub.Steering = map[string]Steering{"claude": tc.agent}
				r.hub.mu.Unlock()
				o := says(tc.status)
				tc.runs(&o)
				r.report(o)
				row = r.row()
			})
			if fmt.Sprint(row.Can) != tc.can || len(row.WhyNot) != len(tc.whyNot) {
				t.Errorf("can %v and why not %q, want %s and %q", row.Can, row.WhyNot, tc.can, tc.whyNot)
			}
			for ability, part := range tc.whyNot {
				if !strings.Contains(row.WhyNot[ability], part) {
					t.Errorf("why not %s: %q lacks %q", ability, row.WhyNot[ability], part)
				}
			}
		})
	}
}
