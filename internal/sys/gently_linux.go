package sys

import (
	"runtime"
	"syscall"
)

// lowerPriority gives the goroutine a thread of its own, with a tenth of an ordinary one's share
// of a busy core. With less, the collector would wait long for it, and so would everything else.
func lowerPriority() {
	runtime.LockOSThread()
	thread := syscall.Gettid()
	if priority, err := syscall.Getpriority(syscall.PRIO_PROCESS, thread); err == nil {
		nice := 20 - priority
		_ = syscall.Setpriority(syscall.PRIO_PROCESS, thread, nice+10) // or else it stays an ordinary thread
	}
}
