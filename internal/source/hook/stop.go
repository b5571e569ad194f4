package hook

import (
	"context"
	"errors"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// hasOtherRoute reports whether there is a quicker way than hooks to steer the process: we host it, or a pane holds it.
func (r *Recorder) hasOtherRoute() bool {
	return r.Caller.Getenv("WHOWAITS_HOSTED") != "" || session.TerminalOf(r.Caller.Getenv).Kind != ""
}

// Stop implements session.Stopper. It denies an ask that a hook waits on, which ends the turn
// at once. Otherwise it leaves a mark for the turn's next hook, and returns session.ErrStopPending.
func (f *Feed) Stop(ctx context.Context, w session.Observation) error {
	var marked *step
	err := folder(f.Dir).locked(ctx, w.PID, func(path string) error {
		pf, err := readProcessFile(path)
		if err != nil {
			return err
		}
		at := pf.find(w.SessionID)
		if at < 0 || !pf.Threads[at].Says.TakesStops || pf.Threads[at].Says.Started != w.Started {
			return session.Refuse(session.Conflict, "not_running", "that turn has ended")
		}
		pf.Threads[at].Stopping, marked = true, new(pf.Threads[at].step())
		return writeJSON(path, pf)
	})
	if err != nil {
		return err
	}
	result := session.ErrStopPending
	for _, offer := range marked.Offers {
		switch err := f.Answer(ctx, w, session.Answer{Ask: session.Ask{ID: offer.ID}, Interrupt: true}); {
		case err == nil:
			result = nil
		case !errors.Is(err, session.ErrStaleAsk):
			return err
		}
	}
	return result
}

// takeStop turns e into the end of its turn if the user has stopped that, and e's hook can tell the agent.
// The mark stays, as the hooks of parallel calls must say the same, until an event shows that the turn is over.
func (t *thread) takeStop(e *event) {
	if e.Subagent != "" || e.Kind == agent.Described { // a compaction neither ends a turn nor takes a stop
		return
	}
	inMidTurn := e.Kind == agent.Asked || e.Kind == agent.ToolEnded
	if e.Turn != t.Turn || !inMidTurn {
		t.Turn, t.Stopping = e.Turn, false
	}
	if t.Stopping && e.Halt != nil {
		e.Kind, e.Outcome, e.offerID, e.halted = agent.Stopped, session.Cancelled, "", true
	}
}
