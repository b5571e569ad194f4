package ingest

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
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
		if err := ix.await(ctx, func() (err error) { e.ids, err = ix.store.Old(ctx); return err }); err != nil {
			return err
		}
		e.looked = session.Now() // by the wall clock, which goes on while a laptop sleeps
	}
	var removed []store.Removal
	err = ix.await(ctx, func() (err error) {
		e.ids, removed, err = ix.store.Expire(ctx, e.ids, ix.listener.Connected)
		return err
	})
	e.removed = append(e.removed, removed...)
	if len(e.ids) == 0 {
		e.passed = true
		if slices.ContainsFunc(e.removed, func(r store.Removal) bool { return r.Hidden }) {
			LogHidden(ctx, ix.store)
		}
		e.report()
	}
	return err
}

// report logs what has been destroyed for its age.
func (e *expiry) report() {
	destroyed := slices.DeleteFunc(e.removed, func(r store.Removal) bool { return r.Hidden })
	for _, r := range destroyed {
		if r.OnlyCopy {
			slog.Warn("removed the only copy of a session", "session", r.ID, "setting", "retention_days")
		}
	}
	if len(destroyed) > 0 {
		slog.Info("removed sessions from the history", "count", len(destroyed), "setting", "retention_days")
	}
	e.removed = nil
}

// LogHidden tells the user how much each setting hides, if any does.
func LogHidden(ctx context.Context, history *store.Store) {
	hidings, err := history.Hidings(ctx)
	if err != nil {
		slog.Warn("cannot tell whether the settings hide sessions", "error", err)
	}
	for _, h := range hidings {
		facts := []any{"setting", store.Setting(h.Folder)}
		if h.Folder != "" {
			facts = append(facts, "folder", h.Folder)
		}
		facts = append(facts, "count", h.Sessions, "only_copies", h.OnlyCopies, "destroyed_from", time.UnixMilli(int64(h.DestroyAt)).Format(time.RFC3339))
		slog.Warn("a setting hides sessions, which will be destroyed unless it is undone; 'whowaits prune' lists them", facts...)
	}
}

// prune destroys, once an hour, the hidden sessions whose time is up.
func (ix *Index) prune(ctx context.Context) error {
	if session.Now().Sub(ix.expiry.pruned).Abs() < expireEvery {
		return nil
	}
	var destroyed []store.Hidden
	err := ix.await(ctx, func() (err error) { destroyed, err = ix.store.PruneDue(ctx); return err })
	if err == nil {
		logDestroyed("destroyed the sessions that had been hidden for 7 days", destroyed)
		ix.expiry.pruned = session.Now()
	}
	return err
}

// Prune destroys all that is hidden. It waits a little for the originals to be removed,
// which otherwise goes on in the background.
func (ix *Index) Prune(ctx context.Context) ([]store.Hidden, error) {
	const patience = 10 * time.Second
	destroyed, err := ix.store.Prune(ctx)
	if err != nil {
		return nil, err
	}
	logDestroyed("destroyed the hidden sessions, as asked", destroyed)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	ix.CatchUp(ctx, "")
	return destroyed, nil
}

func logDestroyed(message string, destroyed []store.Hidden) {
	for _, h := range destroyed {
		if h.OnlyCopy {
			slog.Warn("removed the only copy of a session", "session", h.ID, "setting", store.Setting(h.Folder))
		}
	}
	if len(destroyed) > 0 {
		slog.Info(message, "count", len(destroyed))
	}
}

// keptOut reports whether f need not be read, given its stream's cursor.
func (f *file) keptOut(c *store.Cursor) bool {
	return c.Deleted && (c.Revival == 0 || f.modified < c.Revival)
}
