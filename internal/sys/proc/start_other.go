//go:build !linux

package proc

import (
	"math"

	"github.com/shirou/gopsutil/v4/process"
)

// startMark reports whether pid is running. Only Linux has a mark that agents
// are known to record, so Alive compares start times here.
func startMark(pid int) (mark string, running bool) {
	if pid <= 0 || pid > math.MaxInt32 {
		return "", false
	}
	exists, _ := process.PidExists(int32(pid))
	return "", exists
}

// Exists reports whether some process has pid, which is far cheaper than Alive.
func Exists(pid int) bool {
	_, running := startMark(pid)
	return running
}

// Parent returns the pid of a process's parent.
func Parent(pid int) (int, error) {
	parent, err := query(pid, (*process.Process).Ppid)
	return int(parent), err
}
