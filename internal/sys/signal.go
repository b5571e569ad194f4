package sys

import (
	"context"
	"time"
)

// Signal wakes one loop, however often it is raised meanwhile.
type Signal chan struct{}

// NewSignal returns a signal that has not been raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Await waits for s or for a timer, which may be nil. It reports false if ctx has ended.
func (s Signal) Await(ctx context.Context, timer <-chan time.Time) bool {
	select {
	case <-s:
	case <-timer:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
