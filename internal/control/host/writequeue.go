package host

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"whowaits/internal/session"
)

// How much may wait for a database that is stuck. Beyond this, messages are lost
// and a session's newest status replaces the one before it.
const (
	maxChores    = 10_000
	maxTextBytes = 64 << 20
)

// writeQueue does the writes to the LiveView or the Archive, in the order in which they
// were asked for. Asking never blocks.
type writeQueue struct {
	wake chan struct{}

	mu        sync.Mutex
	chores    []*chore
	latest    *chore            // the last that was added, done or not
	reports   map[string]*chore // each session's latest report, while it waits
	textBytes int
	lossy     map[string]bool // the sessions of which messages were lost
}

// chore is one write. With none of report, batch and task, it takes a session off the LiveView.
type chore struct {
	id     string
	report *session.Observation
	batch  *session.Batch
	bytes  int
	task   func(context.Context)
	done   chan struct{} // made by the first who waits for it
}

func newWriteQueue() *writeQueue {
	return &writeQueue{wake: make(chan struct{}, 1), reports: map[string]*chore{}, lossy: map[string]bool{}}
}

func (j *writeQueue) addLocked(c *chore) *chore {
	j.chores, j.latest = append(j.chores, c), c
	nudge(j.wake)
	return c
}

func (j *writeQueue) report(o session.Observation) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if waiting := j.reports[o.SessionID]; waiting != nil && len(j.chores) >= maxChores {
		waiting.report = &o
		return
	}
	j.reports[o.SessionID] = j.addLocked(&chore{id: o.SessionID, report: &o})
}

func (j *writeQueue) omit(id string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	delete(j.reports, id)
	j.addLocked(&chore{id: id})
}

// do queues a write that may be left out when too many wait.
func (j *writeQueue) do(task func(context.Context)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.chores) < maxChores {
		j.addLocked(&chore{task: task})
	}
}

// transcribe adds messages to the last write if that is of the same session's.
func (j *writeQueue) transcribe(id string, details session.Details, messages []session.Message) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.chores) >= maxChores || j.textBytes > maxTextBytes {
		j.lossy[id] = true
		return
	}
	c := j.latest
	if len(j.chores) == 0 || c.batch == nil || c.id != id {
		c = j.addLocked(&chore{id: id, batch: &session.Batch{Details: details}})
	}
	for _, m := range messages {
		const overhead = 256
		size := overhead + len(m.Text) + len(m.Input) + m.Action.Size()
		m.Options = slices.Clone(m.Options) // which Add edits
		c.batch.Add(m)
		c.bytes, j.textBytes = c.bytes+size, j.textBytes+size
	}
}

// degraded reports whether our copy of a session's conversation has a gap.
func (j *writeQueue) degraded(id string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.lossy[id]
}

func (j *writeQueue) flush(ctx context.Context) error {
	j.mu.Lock()
	c := j.latest
	if c != nil && c.done == nil {
		c.done = make(chan struct{})
	}
	j.mu.Unlock()
	if c == nil {
		return nil
	}
	return await(ctx, c.done)
}

func (j *writeQueue) run(ctx context.Context, board LiveView, archive Archive) {
	shown := map[string]session.Observation{}
	for c := j.next(ctx); c != nil; c = j.next(ctx) {
		var err error
		switch {
		case c.task != nil:
			c.task(ctx)
		case c.batch != nil:
			if err = archive.Transcribe(ctx, c.id, *c.batch); err != nil {
				slog.Error("cannot store part of a hosted conversation", "session", c.id, "error", err)
			}
		default:
			delete(shown, c.id)
			if c.report != nil {
				shown[c.id] = *c.report
			}
			board.Update(FeedName, slices.Collect(maps.Values(shown)))
		}
		j.complete(c, err != nil)
	}
}

// next waits for a chore, and returns nil once ctx has ended.
func (j *writeQueue) next(ctx context.Context) (c *chore) {
	for ctx.Err() == nil {
		j.mu.Lock()
		if len(j.chores) > 0 {
			c, j.chores[0], j.chores = j.chores[0], nil, j.chores[1:]
			if j.reports[c.id] == c {
				delete(j.reports, c.id)
			}
		}
		j.mu.Unlock()
		if c != nil {
			return c
		}
		_ = await(ctx, j.wake) // the loop's condition sees why
	}
	return nil
}

func (j *writeQueue) complete(c *chore, lost bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.textBytes -= c.bytes
	if lost {
		j.lossy[c.id] = true
	}
	if j.latest == c {
		j.latest = nil
	}
	if c.done != nil {
		close(c.done)
	}
}
