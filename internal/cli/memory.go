package cli

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"whowaits/internal/session"
)

const (
	gcPercent = 50 // half of Go's own, unless GOGC is set

	memoryLook = 4 * session.Tick
	busyBytes  = 4 << 20 // allocated between two looks; more than following 500 sessions takes
	quietLooks = 3       // by when the store has let go of its buffers too
)

// keepSmall gives back the memory of each spell of work once it is over, until ctx
// ends. Go's collector is driven by allocation, so it would keep that for minutes.
func (a *app) keepSmall(ctx context.Context) {
	if a.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var before uint64
	for quiet := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-session.NextTick(memoryLook):
		}
		metrics.Read(allocated)
		now := allocated[0].Value.Uint64()
		quiet++
		if now-before > busyBytes {
			quiet = 0
		}
		before = now
		if quiet == quietLooks {
			runtime.GC() // a sync.Pool is emptied by the second collection
			debug.FreeOSMemory()
		}
	}
}
