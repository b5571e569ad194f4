package sys

import (
	"runtime"
	"sync"
)

// GentleThreads returns how many threads Gently has.
func GentleThreads() int { return min(runtime.NumCPU(), 8) }

// gentleWork leads to threads that last as long as the process, since one cannot take its priority back.
var gentleWork = sync.OnceValue(func() chan<- func() {
	queue := make(chan func())
	for range GentleThreads() {
		go func() {
			lowerPriority()
			for work := range queue {
				work()
			}
		}()
	}
	return queue
})

// Gently runs work on one of a few threads, which on Linux give way to all others, and waits
// for it. The work must not hold a lock that anything urgent needs, nor call Gently.
func Gently(work func()) {
	done := make(chan struct{})
	gentleWork() <- func() {
		defer close(done)
		work()
	}
	<-done
}
