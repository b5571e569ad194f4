package ingest

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/store"
)

// expireEvery is how often old sessions are looked for.
const expireEvery = time.Hour

// expiry is the removal of old sessions. It runs between rounds, so that no session
// is removed while a part of its transcript is on the way to the store.
type expiry struct {
	after   <-chan struct{} // nil if nothing expires
	looked  session.Time
	ids     []string // left to look at in this pass
	removed []store.Removal
	passed  bool // one pass is over
}

// ExpireAfter has old sessions removed, from when ready is closed: until the listener
// knows what is connected, nothing may be. Call it before Run.
func (ix *Index) ExpireAfter(ready <-chan struct{}) {
	if ix.store.Keeping().Period > 0 {
		ix.expiry.after = ready
	}
}

// owed reports whether the history may still hold what had expired at the start.
func (e *expiry) owed() bool { return e.after != nil && !e.passed }

// expire removes a few old sessions. It waits until nothing is left to read, since
// that may be the news that one was resumed.
func (ix *Index) expire(ctx context.Context) (err error) {
	e := &ix.expiry
	select {
	case <-e.after:
	default:
		return nil
	}
	if ix.tree.hasWork() || len(e.ids) == 0 && session.Now().Sub(e.looked).Abs() < expireEvery {
		return nil
	}
	if len(e.ids) == 0 {
		if e.ids, err = ix.store.Old(ctx); err != nil {
			return err
		}
		e.looked = session.Now() // by the wall clock, which goes on while a laptop sleeps
	}
	var removed []store.Removal
	e.ids, removed, err = ix.store.Expire(ctx, e.ids, ix.listener.Connected)
	if e.removed = append(e.removed, removed...); len(e.ids) == 0 {
		e.report()
		e.passed = true
	}
	return err
}

func (e *expiry) report() {
	LogRemovals("retention_days", e.removed)
	e.removed = nil
}

// LogRemovals tells the user what a setting has removed, and names each session
// that nothing can bring back.
func LogRemovals(setting string, removed []store.Removal) {
	for _, r := range removed {
		if r.OnlyCopy {
			slog.Warn("removed the only copy of a session", "session", r.ID, "setting", setting)
		}
	}
	if len(removed) > 0 {
		slog.Info("removed sessions from the history", "count", len(removed), "setting", setting)
	}
}

// Reread asks for the transcripts of sessions that the store has let back in. It
// does not block.
func (ix *Index) Reread(sessionIDs []string) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.readmitted = append(ix.readmitted, sessionIDs...)
	ix.wakeUp()
}

// takeReadmitted queues the files of the sessions given to Reread, and those that
// name many sessions, where the store passed over their names.
func (ix *Index) takeReadmitted() {
	ix.mu.Lock()
	ids, t := ix.readmitted, ix.tree
	ix.readmitted = nil
	ix.mu.Unlock()
	if len(ids) == 0 {
		return
	}
	if slices.Contains(ids, store.Everything) {
		ids = slices.Collect(maps.Keys(t.streams))
	}
	for _, id := range ids {
		for _, f := range t.streams[id] {
			f.stored = store.Stamp{}
			t.setPending(f, true)
			t.queue.push(f, urgent)
		}
	}
	for _, f := range t.files {
		if !f.counts() {
			f.rewind = true
			t.queue.push(f, urgent)
		}
	}
}

// keptOut reports whether f need not be read, given its stream's cursor.
func (f *file) keptOut(c *store.Cursor) bool {
	return c.Deleted && (c.Revival == 0 || f.modified < c.Revival)
}
