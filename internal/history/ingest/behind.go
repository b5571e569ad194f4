package ingest

import (
	"context"
	"log/slog"
	"maps"
	"slices"

	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// behind holds the sessions of which the store and the originals say different things. Each
// stands in the queue as a file that has no log.
type behind struct {
	sessions map[string]*file
	// left and done count those that a user waits for, until none is left.
	left, done int
}

// fallBehind queues a session to be read from its originals.
func (t *tree) fallBehind(id string, lastSeen session.Time, to lane) *file {
	f := t.behind.sessions[id]
	if f == nil {
		f = &file{stream: id, modified: lastSeen}
		t.behind.sessions[id] = f
	}
	t.queue.push(f, to)
	return f
}

// reindex is fallBehind for a session that counts in the progress.
func (t *tree) reindex(id string, lastSeen session.Time, to lane) {
	if t.behind.left == 0 {
		t.behind.done = 0
	}
	f := t.fallBehind(id, lastSeen, to)
	if !f.pending {
		f.pending = true
		t.behind.left++
	}
}

func (t *tree) caughtUp(id string) {
	f := t.behind.sessions[id]
	if f == nil {
		return
	}
	t.queue.drop(f)
	delete(t.behind.sessions, id)
	if f.pending {
		t.behind.left, t.behind.done = t.behind.left-1, t.behind.done+1
	}
}

// lookAgain queues a session's transcripts, whether or not they have changed.
func (t *tree) lookAgain(id string, lastSeen session.Time, to lane) {
	for _, f := range t.streams[id] {
		f.stored = store.Stamp{}
		if f.database != nil {
			f.modified = max(f.modified, lastSeen)
		}
		t.setPending(f, true)
		t.queue.push(f, to)
	}
}

// survey compares the originals with what the store has read of them. A crash, an upgrade, a
// restore or a new database may each have set them apart.
func (ix *Index) survey(ctx context.Context) error {
	t := ix.tree
	stamps, err := ix.originals.Stamps()
	if err != nil {
		return err
	}
	if err := ix.store.Holdings(ctx, func(h *store.Holding) {
		key := originals.KeyOf(h.ID)
		changed := h.Stamp != stamps[key] || h.Unkept
		delete(stamps, key)
		if h.Out {
			return
		}
		if changed {
			t.lookAgain(h.ID, h.LastSeen, backlog)
		}
		if changed || h.Version != t.parserVersion(h.Agent) {
			t.reindex(h.ID, h.LastSeen, later)
		}
	}); err != nil {
		return err
	}
	for key := range stamps {
		kept, err := ix.originals.ByKey(key)
		if err != nil {
			slog.Error("cannot read an original", "error", err)
		} else if len(kept.Originals) > 0 {
			t.reindex(kept.ID, kept.Originals[len(kept.Originals)-1].Modified, later)
		}
	}
	t.queue.sort(backlog)
	t.queue.sort(later)
	ix.unswept, ix.unsurveyed = true, false
	return nil
}

// sweep removes the originals of the sessions that were deleted or destroyed.
func (ix *Index) sweep(ctx context.Context) error {
	if !ix.unswept || ix.away {
		return nil
	}
	var doomed []string
	if err := ix.await(ctx, func() (err error) { doomed, err = ix.store.Doomed(ctx); return err }); err != nil {
		return err
	}
	for some := range slices.Chunk(doomed, 256) {
		for _, id := range some {
			if err := ix.originals.Remove(id); err != nil {
				return err
			}
		}
		if err := ix.await(ctx, func() error { return ix.store.ForgetOriginals(ctx, some) }); err != nil {
			return err
		}
	}
	ix.unswept = false
	return nil
}

// inbox is what other goroutines have asked of the index.
type inbox struct {
	readmitted, transcribed, destroyed []string
	reindexed                          []store.Holding
	sweep                              bool
	waiters                            []waiter // left for lookAround
}

func (ix *Index) request(add func(*inbox)) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	add(&ix.inbox)
	ix.wake.Raise()
}

// Committed takes each commit of the store. It does not block.
func (ix *Index) Committed(c store.Commit) {
	if len(c.Readmitted)+len(c.Transcribed)+len(c.Destroyed) > 0 {
		ix.request(func(r *inbox) {
			r.readmitted, r.transcribed = append(r.readmitted, c.Readmitted...), append(r.transcribed, c.Transcribed...)
			r.destroyed = append(r.destroyed, c.Destroyed...)
		})
	}
}

// Sweep has the originals removed of the sessions that another machine has deleted. It does not block.
func (ix *Index) Sweep() { ix.request(func(r *inbox) { r.sweep = true }) }

// Reindex has a session and its parts, or with no id every session, read again from their
// originals, in the background. It returns how many those are, once the progress has them.
func (ix *Index) Reindex(ctx context.Context, id string) (int, error) {
	asked, err := ix.store.AskReindex(ctx, id)
	if err != nil {
		return 0, err
	}
	ix.request(func(r *inbox) { r.reindexed = append(r.reindexed, asked...) })
	ix.CatchUp(ctx, "")
	return len(asked), ctx.Err()
}

func (ix *Index) takeRequests() {
	ix.mu.Lock()
	r, t := ix.inbox, ix.tree
	ix.inbox = inbox{waiters: r.waiters}
	ix.mu.Unlock()

	for _, id := range ix.recopy {
		t.lookAgain(id, 0, urgent)
	}
	for _, id := range r.transcribed {
		t.fallBehind(id, 0, later)
		if !ix.originalsOnly {
			t.fallBehind(id, 0, urgent)
		}
	}
	for _, h := range r.reindexed {
		t.reindex(h.ID, h.LastSeen, later)
	}
	if len(r.reindexed) > 0 {
		t.queue.sort(later)
	}
	for _, id := range r.destroyed {
		// The store may not know of its originals yet.
		if t.behind.sessions[id] != nil && !ix.originalsOnly {
			t.fallBehind(id, 0, urgent)
		}
	}
	ix.recopy, ix.unswept = nil, ix.unswept || r.sweep || len(r.destroyed) > 0
	if len(r.readmitted) > 0 {
		ix.readmit(r.readmitted)
	}
}

// readmit queues the sessions that the store has let back in, and the files that
// name many sessions, where it passed over their names.
func (ix *Index) readmit(ids []string) {
	t, to := ix.tree, urgent
	if slices.Contains(ids, store.Everything) {
		ids, to, ix.unsurveyed = slices.Collect(maps.Keys(t.streams)), backlog, true
	}
	for _, id := range ids {
		t.lookAgain(id, 0, to)
		if to == urgent {
			t.fallBehind(id, 0, later)
		}
	}
	t.queue.sort(backlog)
	for _, f := range t.files {
		if !f.counts() {
			f.rewind = true
			t.queue.push(f, urgent)
		}
	}
}
