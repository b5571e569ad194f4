package ingest

import (
	"context"
	"slices"
)

// waiter is a call of CatchUp.
type waiter struct {
	sessionID string
	done      chan struct{}
}

// CatchUp returns once all that a session's transcript now holds is stored, or
// when ctx ends. It does not wait for a transcript that cannot be found, nor for a
// database that is away.
func (ix *Index) CatchUp(ctx context.Context, sessionID string) {
	w := waiter{sessionID, make(chan struct{})}
	ix.request(func(r *inbox) { r.waiters = append(r.waiters, w) })
	select {
	case <-w.done:
	case <-ctx.Done():
	}
}

// releaseWaiters lets go those whose sessions have nothing left to read.
func (ix *Index) releaseWaiters() {
	ix.waiting = slices.DeleteFunc(ix.waiting, func(w waiter) bool {
		if !ix.starved && slices.ContainsFunc(ix.tree.streams[w.sessionID], func(f *file) bool { return f.lane != notQueued }) {
			return false
		}
		close(w.done)
		return true
	})
}
