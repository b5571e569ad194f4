// Package queue keeps the prompts that sessions have not been given yet.
//
// A prompt either waits, and then goes by itself when the turn ends, or is held, and goes only
// when a user sends it. Whatever was not foreseen when it was queued has it held. It is stored as
// held before it is sent, so that a crash can neither lose it nor send it again.
//
// One that waits may also have a time, before which it does not go: see timed.go.
//
// The queue of a session that is live here is in memory, and the store follows. That of any other
// session is read for each request. The lock is taken after the host's and before the hub's,
// and is never held across I/O.
package queue

import (
	"context"
	"slices"
	"sync"
	"time"

	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// MaxPrompts bounds what Offer stores for one session.
const MaxPrompts = 20

var (
	errNoPrompt  = session.Refuse(session.Missing, "not_queued", "that prompt is no longer in the queue")
	errNotHeld   = session.Refuse(session.Conflict, "not_held", "that prompt is not held: it goes when the turn ends")
	errBeingSent = session.Refuse(session.Conflict, "being_sent", "that prompt is being sent")
	errFull      = session.Refuse(session.Conflict, "queue_full", "the session has %d prompts queued already", MaxPrompts)
)

// Send gives a session a prompt. After a session.Refusal of any kind but AgentFailed the agent has nothing of it.
type Send func(ctx context.Context, p session.QueuedPrompt) error

// Host continues the stored session of a prompt, in its folder.
type Host func(ctx context.Context, p session.QueuedPrompt, directory string) error

// Queue has the prompts of all sessions.
type Queue struct {
	hub       *live.Hub
	store     Store
	send      Send
	host      Host
	starter   Starter
	startedAt time.Time
	// looking wakes the loop that sends, storing the one that reads and writes, and scheduled watchEnded.
	looking, storing, scheduled sys.Signal
	storeLock                   chan struct{} // orders the reads and writes

	mu      sync.Mutex
	lines   map[string]*line // by session
	unsaved map[string]*item // by the prompt's id
	unread  map[string]bool  // the sessions that have become live, and may have prompts in the store
}

// line is the queue of one session.
type line struct {
	sessionID string
	items     []*item // oldest first
	read      bool    // items has those of the store too
	users     int     // the calls that keep it in memory
	busy      int     // the calls during which nothing may go by itself

	// pane is where the session runs, if its id is a placeholder.
	pane session.Terminal

	// turnDue says that a prompt has gone, and its turn has not been seen. The watermark was then sentAt.
	turnDue  bool
	sentAt   session.Time
	stopping bool // the running turn has been told to stop
	// stuckSince is since when the next prompt could have gone, and has not. After a refusal it waits until retryAt.
	stuckSince, retryAt time.Time
	lookAt              time.Time // when to see again whether the agent is ready for its first prompt
}

type item struct {
	session.QueuedPrompt
	timing
	hosted  bool // the host has it, and sends it
	first   bool // see Begin
	sending bool
	gone    bool
	// The row's as it began to wait. A session that is resumed at once changes only the pid.
	connectedAt session.Time
	pid         int
	// watermark is exceeded by the row's once a turn has ended whose outcome concerns it.
	watermark session.Time
}

func (it *item) held() bool { return it.Problem != "" }

// waits reports whether it is for the Queue to send it.
func (it *item) waits() bool { return !it.held() && !it.hosted && !it.sending && !it.early }

// New returns a Queue that calls send for each prompt whose time has come.
func New(hub *live.Hub, store Store, send Send, host Host, starter Starter) *Queue {
	return &Queue{
		hub: hub, store: store, send: send, host: host, starter: starter, startedAt: time.Now(),
		looking: sys.NewSignal(), storing: sys.NewSignal(), scheduled: sys.NewSignal(), storeLock: make(chan struct{}, 1),
		lines: map[string]*line{}, unsaved: map[string]*item{}, unread: map[string]bool{},
	}
}

func (q *Queue) lineLocked(sessionID string) *line {
	l := q.lines[sessionID]
	if l == nil {
		l = &line{sessionID: sessionID}
		q.lines[sessionID] = l
	}
	return l
}

// use returns a session's line, which stays in memory until it is released.
func (q *Queue) use(sessionID string) *line {
	q.mu.Lock()
	defer q.mu.Unlock()
	l := q.lineLocked(sessionID)
	l.users++
	return l
}

func (q *Queue) release(l *line) {
	q.mu.Lock()
	defer q.mu.Unlock()
	l.users--
	q.reviewLocked(l)
	q.looking.Raise()
}

func (l *line) find(id string) *item {
	if i := slices.IndexFunc(l.items, func(it *item) bool { return it.ID == id }); i >= 0 {
		return l.items[i]
	}
	return nil
}

// addLocked puts it at the end of l. No two share a time, so that the store keeps the order.
func (q *Queue) addLocked(l *line, it *item) {
	if n := len(l.items); n > 0 {
		it.QueuedAt = max(it.QueuedAt, l.items[n-1].QueuedAt+1)
	}
	l.items = append(l.items, it)
	q.changedLocked(l, it)
}

func (q *Queue) removeLocked(l *line, it *item) {
	it.gone = true
	l.items = slices.DeleteFunc(l.items, func(other *item) bool { return other == it })
	q.changedLocked(l, it)
}

// holdLocked holds all that waits in l, since each prompt may count on the one before.
func (q *Queue) holdLocked(l *line, problem string) {
	for _, it := range l.items {
		if it.waits() {
			it.Problem = problem
			q.changedLocked(l, it)
		}
	}
}

// changedLocked must follow each change of an item.
func (q *Queue) changedLocked(l *line, it *item) {
	q.unsaved[it.ID] = it
	q.storing.Raise()
	q.showLocked(l)
}

func (q *Queue) showLocked(l *line) {
	var ids []string
	var held int
	for _, it := range l.items {
		ids = append(ids, it.ID)
		if it.held() {
			held++
		}
	}
	q.hub.SetQueue(l.sessionID, ids, held)
}

// List returns a session's prompts, oldest first. With the store away, those of a live session come from memory.
func (q *Queue) List(ctx context.Context, sessionID string) ([]session.QueuedPrompt, error) {
	l := q.use(sessionID)
	defer q.release(l)
	if err := q.read(ctx, l); err != nil && q.hub.Own().Row(sessionID) == nil {
		return nil, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.reviewLocked(l)
	var all []session.QueuedPrompt
	for _, it := range l.items {
		all = append(all, it.QueuedPrompt)
	}
	return all, nil
}

// Remove discards a prompt that the host does not have, and reports whether it was there.
func (q *Queue) Remove(ctx context.Context, sessionID, id string) (removed bool, err error) {
	l := q.use(sessionID)
	defer q.release(l)
	unread := q.read(ctx, l)
	q.mu.Lock()
	it := l.find(id)
	switch {
	case it == nil:
		err = unread
	case it.sending:
		err = errBeingSent
	case !it.hosted:
		removed = true
		q.removeLocked(l, it)
	}
	q.mu.Unlock()
	if removed {
		q.SaveBriefly(ctx)
	}
	return removed, err
}

// Hosted follows a prompt that waits in the host: it is new, has moved to another session,
// has been given up, in which case it has a Problem, or is gone. It does not wait.
func (q *Queue) Hosted(p session.QueuedPrompt, gone bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, l := range q.lines {
		if it := l.find(p.ID); it != nil && l.sessionID == p.SessionID && p.Problem != "" {
			it.hosted, it.Problem = false, p.Problem
			q.changedLocked(l, it)
			return
		} else if it != nil {
			q.removeLocked(l, it)
		}
	}
	if !gone {
		p.ResumeBy = p.QueuedAt // the session ends with the daemon
		q.addLocked(q.lineLocked(p.SessionID), &item{QueuedPrompt: p, hosted: p.Problem == ""})
	}
}
