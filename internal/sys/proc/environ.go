package proc

import (
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// Getenv returns a lookup in the environment that a process was started with. It
// finds nothing where the system does not tell. That environment may hold
// secrets, so callers keep only the values that they need.
func Getenv(pid int) func(name string) string {
	entries, _ := query(pid, (*process.Process).Environ)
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
func Args(pid int) []string {
	args, _ := query(pid, (*process.Process).CmdlineSlice)
	return args
}
