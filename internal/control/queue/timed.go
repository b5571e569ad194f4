package queue

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"slices"
	"time"

	"whowaits/internal/live"
	"whowaits/internal/session"
)

// A timed prompt is one with a NotBefore. Until then it is early, and holds up no other.
const (
	// clockEvery is how often the wall clock is looked at for them. A timer stands still while the machine sleeps.
	clockEvery = time.Second
	// latest is how long after its time one may still go.
	latest = 24 * time.Hour
)

// The problems that only a timed prompt is held for.
const (
	wentOn  = "The session has gone on since this was queued."
	tooLate = "Its time passed more than a day before it could be sent."
)

// timing is what is known of the session that a timed prompt waits on.
type timing struct {
	early bool
	// inTerminal says that the session has been seen running, and not hosted, so that we cannot start it again.
	inTerminal bool
	// restedAt is when it was first seen with no turn running.
	restedAt session.Time
}

// timed reports whether it has a time, and is to go by itself.
func (it *item) timed() bool { return it.NotBefore != 0 && !it.held() && !it.sending }

func isLate(p *session.QueuedPrompt) bool {
	return session.Now() > max(p.NotBefore, p.QueuedAt).Add(latest)
}

// Schedule stores p, to go at its NotBefore.
func (q *Queue) Schedule(ctx context.Context, p session.QueuedPrompt) error {
	l := q.use(p.SessionID)
	defer q.release(l)
	q.mu.Lock()
	l.busy++
	q.mu.Unlock()
	defer q.unblock(l)
	defer q.scheduled.Raise()
	return q.enqueue(ctx, l, p)
}

// Closed holds the timed prompts of a session that a user has ended, which would otherwise start it again.
func (q *Queue) Closed(ctx context.Context, sessionID string) {
	l := q.use(sessionID)
	defer q.release(l)
	_ = q.read(ctx, l) // those of a session that was live a moment ago are mostly in memory
	q.mu.Lock()
	defer q.mu.Unlock()
	q.holdTimedLocked(l, sessionEnded)
}

func (q *Queue) holdTimedLocked(l *line, problem string) {
	for _, it := range l.items {
		if it.timed() {
			it.Problem = problem
			q.changedLocked(l, it)
		}
	}
}

// reviewTimedLocked holds the timed prompts that must not go, and lets those whose time has come wait like any other.
func (q *Queue) reviewTimedLocked(l *line, row *live.Row) {
	for _, it := range l.items {
		if !it.timed() {
			continue
		}
		it.Problem = q.objection(it, row)
		switch {
		case it.held():
			q.changedLocked(l, it)
		case row == nil || !row.Connected:
		case it.early && q.isDue(&it.QueuedPrompt):
			it.connectedAt, it.pid, it.watermark, it.early = row.ConnectedAt, row.PID, math.MaxInt64, false
			fallthrough
		default:
			it.inTerminal = row.Source != session.SourceHost
			if it.restedAt == 0 && !row.InTurn() && row.Status != session.Unknown {
				it.restedAt = max(session.Now(), row.Watermark)
			}
		}
	}
}

// objection returns why a timed prompt is to be held, or "". row may be nil.
func (q *Queue) objection(it *item, row *live.Row) string {
	switch connected := row != nil && row.Connected; {
	case !connected && it.inTerminal:
		return sessionEnded
	case !connected:
		return ""
	case isLate(&it.QueuedPrompt):
		return tooLate
	case it.Elsewhere, q.hub.Held(it.SessionID).Turn.Started > it.QueuedAt, it.restedAt != 0 && (row.InTurn() || row.Watermark > it.restedAt):
		return wentOn
	case !row.InTurn() && row.Watermark >= it.QueuedAt && row.Outcome != session.RateLimited:
		return outcomeProblems[row.Outcome]
	default:
		return ""
	}
}

// isDue reports whether p's time has come. One from before our start also waits
// until the transcripts have told what happened meanwhile.
func (q *Queue) isDue(p *session.QueuedPrompt) bool {
	return session.Now() >= p.NotBefore &&
		(p.QueuedAt >= session.TimeOf(q.startedAt) || time.Since(q.startedAt) >= resumeTime || q.hub.View().Progress.Complete)
}

// watchEnded sees to this machine's timed prompts whose sessions are not running, until ctx ends.
func (q *Queue) watchEnded(ctx context.Context) {
	select {
	case <-q.hub.Ready():
	case <-ctx.Done():
	}
	q.scheduled.Raise()
	var again <-chan time.Time
	for q.scheduled.Await(ctx, again) {
		var all []session.QueuedPrompt
		err := q.withStore(ctx, func(ctx context.Context) (err error) {
			all, err = q.store.TimedPrompts(ctx)
			return err
		})
		for _, p := range all {
			if row := q.hub.Row(p.SessionID); (row == nil || !row.Connected) && q.isDue(&p) {
				q.revive(ctx, p)
			}
		}
		again = nil
		if err != nil || len(all) > 0 {
			again = session.NextTick(clockEvery)
		}
	}
}

// revive hosts the session of a prompt that is due again, or else holds the prompt.
// A hosted session ends when it has been idle for long, and with the daemon.
func (q *Queue) revive(ctx context.Context, p session.QueuedPrompt) {
	l := q.use(p.SessionID)
	defer q.release(l)
	record, err := q.store.Record(ctx, p.SessionID)
	if errors.Is(err, session.ErrNotFound) {
		err = nil
	}
	if err := errors.Join(err, q.read(ctx, l)); err != nil {
		slog.Debug("cannot look at a timed prompt yet", "error", err)
		return
	}
	q.mu.Lock()
	q.reviewLocked(l)
	wanted := slices.ContainsFunc(l.items, func(it *item) bool { return it.ID == p.ID && it.timed() })
	q.mu.Unlock()
	var problem string
	switch {
	case !wanted:
		return
	case record.HostedBy == "":
		problem = sessionEnded
	case isLate(&p):
		problem = tooLate
	case record.Turn.Started > p.QueuedAt:
		problem = wentOn
	default:
		err = q.host(ctx, p, record.Directory)
		if refusal, refused := errors.AsType[*session.Refusal](err); err == nil || ctx.Err() != nil || refused && refusal.Kind == session.Unavailable {
			return // we may be stopping, and the next look or start tries again
		}
		problem = sentence("The session could not be continued: ", err)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.holdTimedLocked(l, problem)
}
