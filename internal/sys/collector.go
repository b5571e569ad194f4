package sys

import (
	"context"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// restingPercent is half of Go's own, since a daemon is idle for most of its life.
	restingPercent = 50
	// busyMemory is what Go may fill with garbage during a first index. That takes fewer
	// collections than a goal which follows each spike of the heap, and has a lower peak.
	busyMemory = 104 << 20
	// overhead is about what Go needs beside its heap.
	overhead = 16 << 20
)

// PaceCollector sets how often garbage is collected, until the first index is done.
func PaceCollector(ctx context.Context, index func() (busy, done bool)) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for was := int64(0); ; {
		busy, done := index()
		percent, limit := restingPercent, int64(math.MaxInt64)
		if busy && !done {
			metrics.Read(live)
			needed := int64(live[0].Value.Uint64())*3/2 + overhead
			percent, limit = 200, max(busyMemory, needed-needed%overhead)
		}
		if limit != was { // each of these stops the world
			debug.SetMemoryLimit(limit)
			debug.SetGCPercent(percent)
			was = limit
		}
		if done || !Sleep(ctx, 250*time.Millisecond) {
			return
		}
	}
}
