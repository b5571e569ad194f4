package queue

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"whowaits/internal/live"
	"whowaits/internal/session"
)

const (
	// patience is how long a prompt waits for anything but a turn or a dialog.
	patience = 15 * time.Second
	// retryEvery is how soon a refused prompt is tried again. An agent's screen may lag behind its status.
	retryEvery = 250 * time.Millisecond
)

// The problems that a prompt is held for.
const (
	sessionEnded      = "The session ended before this was sent."
	statusUnknown     = "It is not known whether the turn has ended."
	noTurnBegan       = "No turn was seen to begin for the prompt before it."
	afterAHeldOne     = "The prompt before it could not be sent."
	stoppedInWait     = "whowaits stopped while this was queued."
	stoppedInDelivery = "whowaits stopped while it was sending this, so it may have arrived."
	fromACopy         = "This comes from a copy of the history, and may have been sent since."
)

// outcomeProblems has the ends of a turn after which nothing goes by itself.
var outcomeProblems = map[session.Outcome]string{
	session.Cancelled:   "The turn before it was stopped.",
	session.Vanished:    sessionEnded,
	session.Failed:      "The turn before it failed.",
	session.RateLimited: "The turn before it hit a rate limit.",
}

func sentence(start string, err error) string {
	const length = 500
	return start + strings.TrimSuffix(session.Excerpt(err.Error(), length), ".") + "."
}

// Run sends each prompt when its time comes. When ctx ends, it returns once the store has what became of them.
func (q *Queue) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { q.keepStored(ctx) })
	tasks.Go(func() { q.follow(ctx) })
	tasks.Go(func() { q.watchEnded(ctx) })
	var again <-chan time.Time
	for q.looking.Await(ctx, again) {
		again = nil
		q.mu.Lock()
		for _, l := range q.lines {
			switch it := q.reviewLocked(l); {
			case it != nil && it.first:
				l.users, l.busy = l.users+1, l.busy+1
				tasks.Go(func() { q.sendFirst(ctx, l, it) })
			case it != nil:
				l.users, l.busy, it.sending = l.users+1, l.busy+1, true
				q.changedLocked(l, it)
				tasks.Go(func() { q.sendNext(context.WithoutCancel(ctx), l, it) })
			case slices.ContainsFunc(l.items, func(it *item) bool { return it.waits() && (it.first || !l.stuckSince.IsZero()) }):
				again = time.After(retryEvery)
			case again == nil && slices.ContainsFunc(l.items, (*item).timed):
				again = session.NextTick(clockEvery)
			}
		}
		q.mu.Unlock()
	}
	tasks.Wait()
	if err := q.save(context.WithoutCancel(ctx)); err != nil {
		slog.Error("the latest changes to the queue are not stored", "error", err)
	}
}

// follow tells both loops of this machine's rows, until ctx ends.
func (q *Queue) follow(ctx context.Context) {
	select {
	case <-q.hub.Ready(): // until then a session that runs may seem to have ended
	case <-ctx.Done():
	}
	for ctx.Err() == nil {
		view, sub := q.hub.Own().Subscribe()
		stop := context.AfterFunc(ctx, func() { q.hub.Own().Unsubscribe(sub) })
		known := map[string]bool{}
		q.note(known, live.Change{View: view})
		for change := range sub.Changes {
			q.note(known, change)
		}
		stop()
		select { // we fell behind, or the hub has stopped
		case <-time.After(retryEvery):
		case <-ctx.Done():
		}
	}
}

func (q *Queue) note(known map[string]bool, change live.Change) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, id := range change.Removed {
		delete(known, id)
	}
	for _, row := range change.Rows {
		if !known[row.ID] {
			known[row.ID], q.unread[row.ID] = true, true
			q.storing.Raise()
		}
	}
	if len(q.lines) > 0 {
		q.looking.Raise()
	}
}

// reviewLocked brings l in step with its session, and returns the prompt that is to go now, if any.
func (q *Queue) reviewLocked(l *line) *item {
	if q.store.WasDeleted(l.sessionID) {
		for len(l.items) > 0 {
			q.removeLocked(l, l.items[0])
		}
	}
	row := q.hub.Own().Row(l.sessionID)
	if row != nil && row.Placeholder {
		l.pane = row.Terminal
	} else if row == nil && l.pane.Kind != "" {
		if l.users > 0 { // its release comes here again
			return nil
		}
		q.handOverLocked(l)
	}
	l.stopping = l.stopping && row != nil && row.InTurn()
	q.reviewTimedLocked(l, row)
	if row == nil || !row.Connected {
		l.turnDue = false
		q.holdLocked(l, sessionEnded)
		if row == nil {
			q.dropLocked(l)
		}
		return nil
	}
	if l.turnDue && (row.InTurn() || row.Watermark > l.sentAt) {
		l.turnDue, l.stuckSince = false, time.Time{}
	}
	i := slices.IndexFunc(l.items, (*item).waits)
	if l.busy > 0 {
		return nil
	} else if i < 0 {
		l.turnDue = l.turnDue && time.Since(l.stuckSince) < patience
		if !l.turnDue {
			l.stuckSince = time.Time{}
		}
		return nil
	}
	next := l.items[i]
	if next.first {
		if time.Now().Before(l.lookAt) {
			return nil
		}
		return next
	}
	switch problem := outcomeProblems[row.Outcome]; {
	case row.ConnectedAt != next.connectedAt || row.PID != next.pid && row.PID != 0 && next.pid != 0:
		q.holdLocked(l, sessionEnded)
	case row.InTurn(), row.Status == session.Blocked && next.NotBefore == 0: // a timed one may find the limit's own menu
		l.turnDue, l.stuckSince = false, time.Time{}
	case row.Status == session.Unknown:
		q.stuckLocked(l, statusUnknown)
	case problem != "" && row.Watermark > next.watermark:
		q.holdLocked(l, problem)
	case l.turnDue:
		q.stuckLocked(l, noTurnBegan)
	case time.Now().After(l.retryAt):
		return next
	}
	return nil
}

// handOverLocked gives the prompts of a placeholder that is gone to the session that it has turned out to be, if any.
func (q *Queue) handOverLocked(from *line) {
	rows, _ := q.hub.Own().Rows()
	i := slices.IndexFunc(rows, func(r *live.Row) bool {
		return r.Connected && r.Terminal.Kind == from.pane.Kind && r.Terminal.Target == from.pane.Target && r.Terminal.Socket == from.pane.Socket
	})
	from.pane = session.Terminal{}
	if i < 0 {
		return
	}
	to := q.lineLocked(rows[i].ID)
	if from.turnDue {
		to.turnDue, to.sentAt, to.stuckSince = true, from.sentAt, from.stuckSince
	}
	for _, it := range from.items {
		it.SessionID, it.connectedAt = to.sessionID, rows[i].ConnectedAt
		q.addLocked(to, it)
	}
	from.items = nil
	q.looking.Raise()
}

// stuckLocked holds what waits in l, once it has been stuck for too long.
func (q *Queue) stuckLocked(l *line, problem string) {
	l.stuckSince = cmp.Or(l.stuckSince, time.Now())
	if time.Since(l.stuckSince) >= patience {
		q.holdLocked(l, problem)
	}
}

// dropLocked leaves to the store the line of a session that is not live, once that has all of it.
func (q *Queue) dropLocked(l *line) {
	inUse := slices.ContainsFunc(l.items, func(it *item) bool { return it.hosted || q.unsaved[it.ID] != nil })
	if l.users == 0 && !inUse {
		delete(q.lines, l.sessionID)
		q.hub.SetQueue(l.sessionID, nil, 0)
	}
}

// sendNext delivers the prompt that reviewLocked has returned.
func (q *Queue) sendNext(ctx context.Context, l *line, it *item) {
	defer q.release(l)
	defer q.unblock(l)
	err := q.deliver(ctx, l, it, func(ctx context.Context, p session.QueuedPrompt) error { return q.start(ctx, l, p, q.send) })
	q.mu.Lock()
	defer q.mu.Unlock()
	if refusal, refused := errors.AsType[*session.Refusal](err); refused && refusal.Kind == session.Forbidden {
		q.holdLocked(l, sentence("It could not be sent: ", err))
	} else if err != nil && it.waits() {
		l.retryAt = time.Now().Add(retryEvery)
		q.stuckLocked(l, sentence("It could not be sent: ", err))
	}
}
