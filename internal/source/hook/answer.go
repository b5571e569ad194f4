package hook

import (
	"cmp"
	"context"
	"errors"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

const (
	receiptEvery = 10 * time.Millisecond
	// takeTime is how long a hook gets to take an answer. One that is suspended must not
	// apply it hours later.
	takeTime = 10 * time.Second
)

var errNotTaken = errors.New("the agent's hook does not respond; the agent may be suspended")

// Answer implements session.Answerer. It returns nil only once the hook that waits on
// that very ask has given the answer to its agent.
func (f *Feed) Answer(ctx context.Context, _ session.Observation, a session.Answer) error {
	id := a.Ask.ID
	if _, busy := f.answering.LoadOrStore(id, true); busy {
		return session.ErrStaleAsk
	}
	defer f.answering.Delete(id)
	s := folder(f.Dir).askFile(id)
	var p postedAsk
	if s.read(askSuffix, &p) != nil || p.Key == nil || !p.Waiter.Alive() || s.has(takenSuffix) || s.has(givenSuffix) {
		return session.ErrStaleAsk
	}
	a.Ask = session.Ask{} // the hook has it
	if err := writeJSON(s.file(answerSuffix), delivery{p.Key.seal(a)}); err != nil {
		return err
	}
	return awaitReceipt(ctx, s, p.Waiter)
}

// awaitReceipt follows an answer until the agent has it, or takes it back.
func awaitReceipt(ctx context.Context, s askFile, waiter proc.Identity) error {
	ctx, cancel := context.WithTimeoutCause(ctx, takeTime, errNotTaken)
	defer cancel()
	looks := time.NewTicker(receiptEvery)
	defer looks.Stop()
	for ; ; <-looks.C {
		dead, late := !waiter.Alive(), context.Cause(ctx)
		if (dead || late != nil || !s.has(askSuffix)) && s.remove(answerSuffix) {
			return cmp.Or(late, session.ErrStaleAsk)
		}
		// The names are tried in the order in which the file takes them, so none is missed.
		underWay := s.has(answerSuffix) || s.has(takenSuffix)
		switch {
		case s.remove(givenSuffix):
			return nil
		case !underWay:
			return session.ErrStaleAsk // the agent would not have it
		case dead:
			return errors.New("the agent's hook ended as it took the answer")
		case late != nil:
			return late
		}
	}
}
