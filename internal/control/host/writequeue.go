package host

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"whowaits/internal/session"
)

// How much may wait for a database that is stuck. Beyond this, writes are lost.
const (
	maxWrites    = 10_000
	maxTextBytes = 64 << 20
)

// writeQueue does the writes to the Archive, one at a time. Asking for one never blocks.
type writeQueue struct {
	archive Archive
	writes  chan func(context.Context)

	mu        sync.Mutex
	latest    chan struct{}       // closed once the last write that was added is done, and then nil
	unsaved   map[string]*unsaved // by session, until its write begins
	textBytes int
	lossy     map[string]bool // the sessions of which messages were lost
}

// unsaved are the messages of a session that wait for one write.
type unsaved struct {
	session.Batch
	bytes int
}

func newWriteQueue(archive Archive) *writeQueue {
	return &writeQueue{archive: archive, writes: make(chan func(context.Context), maxWrites), unsaved: map[string]*unsaved{}, lossy: map[string]bool{}}
}

// run does the writes until ctx ends.
func (q *writeQueue) run(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case write := <-q.writes:
			write(ctx)
		case <-ctx.Done():
		}
	}
}

// add queues a write, unless too many wait.
func (q *writeQueue) add(write func(context.Context)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.writes) < maxWrites {
		q.addLocked(write)
	}
}

func (q *writeQueue) addLocked(write func(context.Context)) {
	done := make(chan struct{})
	q.latest = done
	q.writes <- func(ctx context.Context) {
		write(ctx)
		q.mu.Lock()
		defer q.mu.Unlock()
		if q.latest == done {
			q.latest = nil
		}
		close(done)
	}
}

// transcribe queues messages, with any of the same session that still wait.
func (q *writeQueue) transcribe(id string, details session.Details, messages []session.Message) {
	q.mu.Lock()
	defer q.mu.Unlock()
	batch := q.unsaved[id]
	if q.textBytes > maxTextBytes || batch == nil && len(q.writes) == maxWrites {
		q.lossy[id] = true
		return
	}
	if batch == nil {
		batch = &unsaved{Batch: session.Batch{Details: details}}
		q.unsaved[id] = batch
		q.addLocked(func(ctx context.Context) { q.save(ctx, id) })
	}
	for _, m := range messages {
		const overhead = 256
		size := overhead + len(m.Text) + len(m.Input) + m.Action.Size()
		m.Options = slices.Clone(m.Options) // which Add edits
		batch.Add(m)
		batch.bytes, q.textBytes = batch.bytes+size, q.textBytes+size
	}
}

func (q *writeQueue) save(ctx context.Context, id string) {
	q.mu.Lock()
	batch := q.unsaved[id]
	delete(q.unsaved, id)
	q.mu.Unlock()
	err := q.archive.Transcribe(ctx, id, batch.Batch)
	if err != nil {
		slog.Error("cannot store part of a hosted conversation", "session", id, "error", err)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.textBytes -= batch.bytes
	if err != nil {
		q.lossy[id] = true
	}
}

// degraded reports whether our copy of a session's conversation has a gap.
func (q *writeQueue) degraded(id string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.lossy[id]
}

// flush waits for the writes that have been added so far.
func (q *writeQueue) flush(ctx context.Context) error {
	q.mu.Lock()
	latest := q.latest
	q.mu.Unlock()
	if latest == nil {
		return nil
	}
	return await(ctx, latest)
}
