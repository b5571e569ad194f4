package proc

import (
	"math"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// Getenv returns a lookup in the environment that a process was started with. It
// finds nothing where the system does not tell. That environment may hold
// secrets, so callers keep only the values that they need.
func Getenv(pid int) func(name string) string {
	var entries []string
	if pid > 0 && pid <= math.MaxInt32 {
		entries, _ = (&process.Process{Pid: int32(pid)}).Environ()
	}
	return func(name string) string {
		for _, entry := range entries {
			if value, found := strings.CutPrefix(entry, name+"="); found {
				return value
			}
		}
		return ""
	}
}

// Args returns the arguments of a process, or none where the system does not tell.
func Args(pid int) (args []string) {
	if pid > 0 && pid <= math.MaxInt32 {
		args, _ = (&process.Process{Pid: int32(pid)}).CmdlineSlice()
	}
	return args
}
