// Package proc answers questions about other programs' processes, without
// signalling them or taking anything that they might want.
package proc

import (
	"math"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// Identity names one process. A pid alone does not, since pids are reused.
type Identity struct {
	PID int `json:"pid"`
	// Start is the kernel's own mark of when the process began, as Identify
	// gives it. It may be empty.
	Start string `json:"start,omitempty"`
	// AliveAt is a moment at which the process was running. Where there is no
	// Start, a process that began later is another one.
	AliveAt time.Time `json:"alive_at,omitzero"`
}

// Identify returns the identity of the process that has pid now.
func Identify(pid int) (Identity, bool) {
	start, ok := startMark(pid)
	return Identity{PID: pid, Start: start, AliveAt: time.Now()}, ok
}

// Alive reports whether the process still runs.
func (id Identity) Alive() bool {
	start, ok := startMark(id.PID)
	switch {
	case !ok:
		return false
	case id.Start != "" && start != "":
		return start == id.Start
	default:
		// Start times derive from the boot time, which is known to a second or so.
		const slack = 3 * time.Second
		return id.AliveAt.IsZero() || !StartedAt(id.PID).After(id.AliveAt.Add(slack))
	}
}

// StartedAt returns when the process that has pid began, or the zero time.
func StartedAt(pid int) time.Time {
	ms, err := query(pid, (*process.Process).CreateTime)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}

// query reads one fact of a process. A pid may come from a file, and be out of range.
func query[T any](pid int, read func(*process.Process) (T, error)) (fact T, err error) {
	if pid <= 0 || pid > math.MaxInt32 {
		return fact, process.ErrorProcessNotRunning
	}
	return read(&process.Process{Pid: int32(pid)})
}
