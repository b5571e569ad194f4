package hook

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/sys/proc"
)

var shells = []string{"sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "nu", "cmd", "powershell", "pwsh"}

// ForParent returns a Recorder for the agent process that started this one. It
// reports false if that process has ended.
func ForParent(a agent.Agent, data string, getenv func(string) string) (*Recorder, bool) {
	pid := os.Getppid()
	if given, err := strconv.ParseInt(getenv(a.Hooks.PIDVariable), 10, 32); err == nil {
		pid = int(given)
	}
	r := &Recorder{Agent: a, Data: data, Caller: agent.Caller{Getenv: getenv}}
	const generations = 4
	for range generations {
		r.Caller.Args = proc.Args(pid)
		parent, err := proc.Parent(pid)
		r.Behind = parent
		if err != nil || !runsCommand(r.Caller.Args) {
			break
		}
		pid = parent
	}
	var alive bool
	r.Caller.PID = pid
	r.Process, alive = proc.Identify(pid)
	return r, alive
}

// runsCommand reports whether args are those of a shell that was given a command line.
func runsCommand(args []string) bool {
	if len(args) < 3 || !slices.Contains(shells, strings.TrimSuffix(strings.ToLower(filepath.Base(args[0])), ".exe")) {
		return false
	}
	return slices.ContainsFunc(args[1:], func(arg string) bool {
		return slices.Contains([]string{"-c", "-lc", "-ic", "/c", "-command"}, strings.ToLower(arg))
	})
}
