package queue

import (
	"context"
	"time"

	"whowaits/internal/session"
)

// lookAgain is how soon an agent that was not ready for its first prompt is looked at again.
const lookAgain = 500 * time.Millisecond

var errStarting = session.Refuse(session.Conflict, "busy", "the session has not taken its first prompt yet; queue the reply")

func (it *item) goesFirst() bool { return it.first && !it.held() }

// Starter gives sessions their first prompts.
type Starter struct {
	// Ready reports whether an agent has finished starting, and shows no dialog.
	Ready     func(ctx context.Context, sessionID string) bool
	SendFirst Send
}

// Begin queues the first prompt of a session that has just been started in a terminal. That goes whatever
// the status, and waits for as long as a person may take to sign in or to trust the folder.
// It needs no store, since no later daemon sends it.
func (q *Queue) Begin(p session.QueuedPrompt, pane session.Terminal, placeholder bool) {
	l := q.use(p.SessionID)
	defer q.release(l)
	q.mu.Lock()
	defer q.mu.Unlock()
	if placeholder { // its row may have given way already
		l.pane = pane
	}
	p.ResumeBy = p.QueuedAt
	q.addLocked(l, &item{QueuedPrompt: p, first: true})
}

// sendFirst tries the first prompt that reviewLocked has returned.
func (q *Queue) sendFirst(ctx context.Context, l *line, it *item) {
	defer q.release(l)
	defer q.unblock(l)
	p, ready := q.claimFirst(ctx, l, it)
	if !ready {
		return
	}
	q.SaveBriefly(ctx)
	err := q.start(context.WithoutCancel(ctx), l, p, q.starter.SendFirst)
	q.mu.Lock()
	defer q.mu.Unlock()
	it.sending = false
	switch {
	case err == nil:
		q.removeLocked(l, it)
		return
	case MayHaveArrived(err):
		it.Problem = sentence("The delivery failed: ", err)
		q.holdLocked(l, afterAHeldOne)
	case !notNow(err):
		q.stuckLocked(l, sentence("It could not be sent: ", err))
	}
	q.changedLocked(l, it)
}

// claimFirst marks it as being sent, if the agent is ready. Until then it can be removed.
func (q *Queue) claimFirst(ctx context.Context, l *line, it *item) (p session.QueuedPrompt, ready bool) {
	ready = q.starter.Ready(ctx, l.sessionID)
	q.mu.Lock()
	defer q.mu.Unlock()
	l.lookAt = time.Now().Add(lookAgain)
	if !ready || it.gone || !it.waits() {
		return p, false
	}
	it.sending = true
	q.changedLocked(l, it)
	return it.QueuedPrompt, true
}
