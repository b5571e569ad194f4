package queue

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"whowaits/internal/session"
)

const (
	// storeTime bounds a read or write that a request or a delivery needs.
	storeTime = 5 * time.Second
	// briefTime bounds one that it can do without.
	briefTime = time.Second
	// resumeTime is how long after its start a daemon may take up what was waiting.
	resumeTime = time.Minute
)

// Store keeps prompts.
type Store interface {
	Prompts(ctx context.Context, sessionID string) ([]session.QueuedPrompt, error)
	SessionsWithPrompts(ctx context.Context) ([]string, error)
	TimedPrompts(ctx context.Context) ([]session.QueuedPrompt, error)
	Record(ctx context.Context, id string) (session.Record, error)
	SavePrompts(ctx context.Context, prompts []session.QueuedPrompt, gone []string) error
	// WasDeleted answers from memory.
	WasDeleted(sessionID string) bool
	Excludes(directory string) bool
}

// withStore calls use, after any earlier call has ended.
func (q *Queue) withStore(ctx context.Context, use func(context.Context) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, storeTime)
	defer cancel()
	select {
	case q.storeLock <- struct{}{}:
		defer func() { <-q.storeLock }()
		err = use(ctx)
	case <-ctx.Done():
		err = ctx.Err()
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return session.Refuse(session.Unavailable, "database_unavailable", "the database, which keeps the queue, does not respond")
	}
	return err
}

// save returns nil once the store has every change so far.
func (q *Queue) save(ctx context.Context) error {
	return q.withStore(ctx, func(ctx context.Context) error {
		saving := map[string]item{}
		q.mu.Lock()
		for id, it := range q.unsaved {
			saving[id] = *it
		}
		q.mu.Unlock()
		if len(saving) == 0 {
			return nil
		}
		var prompts []session.QueuedPrompt
		var gone []string
		for id, it := range saving {
			if row := q.hub.Own().Row(it.SessionID); it.gone || row != nil && q.store.Excludes(row.Directory) {
				gone = append(gone, id)
			} else {
				prompts = append(prompts, it.stored())
			}
		}
		if err := q.store.SavePrompts(ctx, prompts, gone); err != nil {
			return err
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		maps.DeleteFunc(q.unsaved, func(id string, it *item) bool { return saving[id] == *it })
		q.looking.Raise()
		return nil
	})
}

// stored returns it as it is to be found after a crash.
func (it *item) stored() session.QueuedPrompt {
	p := it.QueuedPrompt
	if it.sending {
		p.Problem = stoppedInDelivery
	}
	return p
}

// SaveBriefly gives the store a moment to take every change so far. It gets them later otherwise.
func (q *Queue) SaveBriefly(ctx context.Context) {
	saved := make(chan error, 1)
	go func() { saved <- q.save(context.WithoutCancel(ctx)) }()
	select {
	case <-saved:
	case <-time.After(briefTime):
	}
}

// read adds to l the prompts that only the store has, unless that has been done.
func (q *Queue) read(ctx context.Context, l *line) error {
	q.mu.Lock()
	read := l.read
	q.mu.Unlock()
	if read {
		return nil
	}
	return q.withStore(ctx, func(ctx context.Context) error {
		stored, err := q.store.Prompts(ctx, l.sessionID)
		if err != nil {
			return err
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		for _, p := range stored {
			if l.find(p.ID) == nil && q.unsaved[p.ID] == nil {
				q.adoptLocked(l, p)
			}
		}
		slices.SortStableFunc(l.items, func(a, b *item) int { return cmp.Compare(a.QueuedAt, b.QueuedAt) })
		l.read = true
		q.showLocked(l)
		return nil
	})
}

// adoptLocked adds a prompt from the store. One that was waiting goes on doing so only if we have just started,
// and find its session still in a turn, or if it has a time.
func (q *Queue) adoptLocked(l *line, p session.QueuedPrompt) {
	it, row := &item{QueuedPrompt: p}, q.hub.Own().Row(l.sessionID)
	l.items = append(l.items, it)
	switch {
	case it.held():
		return
	case p.NotBefore != 0 && p.ResumeBy != 0:
		it.early = true
		return
	case row != nil && row.InTurn() && session.Now() < p.ResumeBy && time.Since(q.startedAt) < resumeTime:
		it.waitFor(row)
		return
	case p.ResumeBy == 0:
		it.Problem = fromACopy
	default:
		it.Problem = stoppedInWait
	}
	if row != nil { // or else it may be waiting on another machine
		q.changedLocked(l, it)
	}
}

// readNew reads the prompts of the sessions that have become live.
func (q *Queue) readNew(ctx context.Context) error {
	q.mu.Lock()
	unread := maps.Clone(q.unread)
	q.mu.Unlock()
	if len(unread) == 0 {
		return nil
	}
	ids, err := q.store.SessionsWithPrompts(ctx)
	for _, id := range ids {
		if unread[id] {
			l := q.use(id)
			err = errors.Join(err, q.read(ctx, l))
			q.release(l)
		}
	}
	if err == nil {
		q.mu.Lock()
		defer q.mu.Unlock()
		maps.DeleteFunc(q.unread, func(id string, _ bool) bool { return unread[id] })
	}
	return err
}

// keepStored reads and writes until ctx ends.
func (q *Queue) keepStored(ctx context.Context) {
	var retry <-chan time.Time
	for q.storing.Await(ctx, retry) {
		err := errors.Join(q.save(ctx), q.readNew(ctx))
		if err != nil && retry == nil && ctx.Err() == nil && !errors.Is(err, session.ErrNoDatabase) {
			slog.Error("cannot read or store the queue", "error", err)
		}
		retry = nil
		if err != nil {
			retry = time.After(time.Second)
		}
	}
}
