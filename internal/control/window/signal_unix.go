//go:build unix

package window

import "syscall"

// signal sends a signal to the process group that w's agent leads, as a shell does to its jobs. A closed
// pane tells only the leader, and an agent that is a wrapper may keep that from the rest.
func (w *Window) signal(s syscall.Signal) {
	if w.Process.PID > 1 && w.Process.Alive() {
		_ = syscall.Kill(-w.Process.PID, s) // it may have just exited
	}
}
