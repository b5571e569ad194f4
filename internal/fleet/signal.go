package fleet

import (
	"context"
	"time"
)

// signal wakes one loop, however often it is raised meanwhile.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// await waits for s or for a timer, which may be nil. It reports false if ctx has ended.
func (s signal) await(ctx context.Context, timer <-chan time.Time) bool {
	select {
	case <-s:
	case <-timer:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
