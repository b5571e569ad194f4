package live

import (
	"context"
	"testing"
	"time"

	"whowaits/internal/session"
)

// stuck is a store whose reads wait until it is freed.
type stuck struct {
	Store
	freed chan struct{}
}

func (s stuck) Record(ctx context.Context, id string) (session.Record, error) {
	<-s.freed
	return s.Store.Record(ctx, id)
}

func TestNoChangeOfStatusWaitsForTheStore(t *testing.T) {
	inRig(t, func(r *rig) {
		r.transcript(prompt, answer, ends(session.Completed))
		freed := make(chan struct{})
		r.wrap = func(s Store) Store { return stuck{s, freed} }
		r.restart()
		began := time.Now()
		for _, status := range []session.Status{session.Idle, session.Working, session.Blocked} {
			r.after(0, status)
			r.status(status)
		}
		r.equal("the time that passed", time.Since(began), time.Duration(0))
		close(freed)
		r.pass(0)
		r.equal("its past, once that is read", []any{r.row().Title, r.row().Status}, []any{"go", session.Blocked})
	})
}

func TestASlowCommitDoesNotUndoWhatWasGlimpsed(t *testing.T) {
	inRig(t, func(r *rig) {
		r.begin()
		behind := r.hub.Held("s")
		r.pass(time.Second)
		ahead := behind
		ahead.Apply(&session.Batch{Messages: []session.Message{answer, {Kind: session.TurnEnd, At: session.Now(), Outcome: session.Failed}}}, session.Now())
		r.hub.Glimpsed([]session.Record{ahead})
		r.hub.Stored([]session.Record{behind}, false)
		r.after(0, session.Idle)
		r.equal("the row", []any{r.row().Status, r.row().Outcome, r.row().LastWords}, []any{session.Done, session.Failed, "all done"})
	})
}
