package ingest

import (
	"context"
	"log/slog"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/store"
)

// expireEvery is how often old sessions are looked for.
const expireEvery = time.Hour

// expiry is the removal of old sessions. It runs between rounds, so that no session
// is removed while a part of its transcript is on the way to the store.
type expiry struct {
	after          <-chan struct{} // nil if nothing expires
	looked, pruned session.Time
	ids            []string // left to look at in this pass
	removed        []store.Removal
	passed         bool // one pass is over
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

// LogRemovals tells the user what a setting has taken out of the history.
func LogRemovals(setting string, removed []store.Removal) {
	var hidden, onlyCopies int
	for _, r := range removed {
		switch {
		case r.Hidden && r.OnlyCopy:
			hidden, onlyCopies = hidden+1, onlyCopies+1
		case r.Hidden:
			hidden++
		case r.OnlyCopy:
			slog.Warn("removed the only copy of a session", "session", r.ID, "setting", setting)
		}
	}
	if hidden > 0 {
		slog.Warn(`a setting hides sessions, which are destroyed in 7 days unless it is undone; "whowaits prune" lists them`,
			"setting", setting, "count", hidden, "with_no_transcript", onlyCopies)
	}
	if len(removed) > hidden {
		slog.Info("removed sessions from the history", "count", len(removed)-hidden, "setting", setting)
	}
}

// prune destroys, once an hour, the hidden sessions whose time is up.
func (ix *Index) prune(ctx context.Context) error {
	if session.Now().Sub(ix.expiry.pruned).Abs() < expireEvery {
		return nil
	}
	n, err := ix.store.PruneDue(ctx)
	if n > 0 {
		slog.Info("destroyed the sessions that had been hidden for 7 days", "count", n)
	}
	if err == nil {
		ix.expiry.pruned = session.Now()
	}
	return err
}

// keptOut reports whether f need not be read, given its stream's cursor.
func (f *file) keptOut(c *store.Cursor) bool {
	return c.Deleted && (c.Revival == 0 || f.modified < c.Revival)
}
