package queue

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"whowaits/internal/live"
	"whowaits/internal/session"
)

// resumeWithin is the age up to which a prompt goes on waiting across a restart.
const resumeWithin = time.Hour

// MayHaveArrived reports whether a session may have been given something, although sending it failed with err.
func MayHaveArrived(err error) bool {
	refusal, refused := errors.AsType[*session.Refusal](err)
	return !refused || refusal.Kind == session.AgentFailed
}

// waitFor has it wait on the session that row shows.
func (it *item) waitFor(row *live.Row) {
	it.connectedAt, it.pid, it.watermark = row.ConnectedAt, row.PID, row.Watermark
	if row.InTurn() {
		it.watermark = -1
	}
}

// Offer sends p with send. If it may wait, and cannot go now, it is stored instead, and Offer reports that.
func (q *Queue) Offer(ctx context.Context, p session.QueuedPrompt, mayWait bool, send Send) (stored bool, err error) {
	l := q.use(p.SessionID)
	defer q.release(l)
	q.mu.Lock()
	q.reviewLocked(l)
	if !mayWait && slices.ContainsFunc(l.items, (*item).goesFirst) {
		q.mu.Unlock()
		return false, errStarting
	}
	row := q.hub.Own().Row(p.SessionID)
	occupied := row != nil && (row.Status == session.Working || row.Status == session.Blocked)
	mustWait := occupied || l.busy > 0 || l.turnDue && time.Since(l.stuckSince) < patience || slices.ContainsFunc(l.items, (*item).waits)
	l.busy++
	q.mu.Unlock()
	defer q.unblock(l)
	if !mayWait || !mustWait {
		err = q.start(ctx, l, p, send)
		if !mayWait || !notNow(err) {
			return false, err
		}
	}
	err = q.enqueue(ctx, l, p)
	return err == nil, err
}

// notNow reports whether err says that the session takes text only once its turn or its dialog is over.
func notNow(err error) bool {
	refusal, refused := errors.AsType[*session.Refusal](err)
	return refused && (refusal.Code == "busy" || refusal.Code == "dialog_open")
}

func (q *Queue) unblock(l *line) {
	q.mu.Lock()
	defer q.mu.Unlock()
	l.busy--
}

// start sends p, and notes that a turn is due. l is busy.
func (q *Queue) start(ctx context.Context, l *line, p session.QueuedPrompt, send Send) error {
	before := q.hub.Own().Row(l.sessionID)
	err := send(ctx, p)
	if before != nil && (err == nil || MayHaveArrived(err)) {
		q.mu.Lock()
		defer q.mu.Unlock()
		l.turnDue, l.sentAt, l.stuckSince = true, before.Watermark, time.Now()
		for _, it := range l.items {
			it.watermark = before.Watermark
		}
	}
	return err
}

// enqueue stores p, or fails and leaves nothing of it. l is busy.
func (q *Queue) enqueue(ctx context.Context, l *line, p session.QueuedPrompt) error {
	ctx = context.WithoutCancel(ctx)
	if q.store.WasDeleted(l.sessionID) {
		return session.Refuse(session.Conflict, "session_deleted", "the session was deleted, so nothing is stored for it; reply when its turn ends")
	}
	if err := q.read(ctx, l); err != nil {
		return err
	}
	p.ResumeBy = p.QueuedAt.Add(resumeWithin)
	it := &item{QueuedPrompt: p, timing: timing{early: p.NotBefore != 0}}
	q.mu.Lock()
	if row := q.hub.Own().Row(l.sessionID); row != nil {
		it.waitFor(row)
	}
	if l.stopping { // it is what the agent is to do instead
		it.watermark = math.MaxInt64
	}
	// One that is being sent makes room, and may be this very text.
	full := len(slices.DeleteFunc(slices.Clone(l.items), func(it *item) bool { return it.sending })) >= MaxPrompts
	if !full {
		q.addLocked(l, it)
	}
	q.mu.Unlock()
	if full {
		return errFull
	}
	err := q.save(ctx)
	if err != nil {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.removeLocked(l, it)
	}
	return err
}

// SendHeld takes a held prompt out of the queue and gives it to send, once. If that fails, it stays held.
func (q *Queue) SendHeld(ctx context.Context, sessionID, id string, send Send) error {
	l := q.use(sessionID)
	defer q.release(l)
	err := q.read(ctx, l)
	q.mu.Lock()
	q.reviewLocked(l)
	it := l.find(id)
	switch {
	case err != nil:
	case it == nil:
		err = errNoPrompt
	case it.sending:
		err = errBeingSent
	case !it.held():
		err = errNotHeld
	default:
		it.sending = true
		q.changedLocked(l, it)
	}
	q.mu.Unlock()
	if err != nil {
		return err
	}
	return q.deliver(context.WithoutCancel(ctx), l, it, send)
}

// deliver sends an item that is marked as being sent, once the store has that mark.
func (q *Queue) deliver(ctx context.Context, l *line, it *item, send Send) error {
	err := q.save(ctx)
	unsure := false
	if err == nil {
		err = send(ctx, it.QueuedPrompt)
		unsure = err != nil && MayHaveArrived(err)
	}
	q.mu.Lock()
	it.sending = false
	switch {
	case err == nil:
		q.removeLocked(l, it)
	case unsure:
		it.Problem = sentence("The delivery failed: ", err)
		q.holdLocked(l, afterAHeldOne)
	}
	q.changedLocked(l, it)
	q.mu.Unlock()
	q.SaveBriefly(ctx)
	return err
}

// Stop calls stop, which ends a session's turn, and holds what waits unless that is refused.
// Whoever stops an agent does not want it to set off again.
func (q *Queue) Stop(sessionID string, stop func() error) error {
	l := q.use(sessionID)
	defer q.release(l)
	q.mu.Lock()
	l.busy++
	q.mu.Unlock()
	defer q.unblock(l)
	err := stop()
	if err == nil || MayHaveArrived(err) {
		q.mu.Lock()
		defer q.mu.Unlock()
		l.stopping = true
		q.holdLocked(l, outcomeProblems[session.Cancelled])
		q.holdTimedLocked(l, outcomeProblems[session.Cancelled])
	}
	return err
}
