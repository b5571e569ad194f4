package host

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
	"whowaits/internal/workspace"
)

// checkFree refuses a session that another process holds, or may hold unseen. Two
// processes would both write to its transcript.
func (h *Host) checkFree(ctx context.Context, record *session.Record) error {
	held := func(format string, args ...any) error {
		return session.Refuse(session.Conflict, "session_held_elsewhere", format, args...).With("sessionId", record.ID)
	}
	if h.LiveView.HeldElsewhere(record.ID) {
		return held("its agent still has the session open, such as in a terminal; go on there, or quit it there first")
	}
	a := h.Presets.Find(func(a agent.Agent) bool { return a.Name == record.Client })
	if a.ACP.Unwatched == nil {
		return nil
	}
	pids, err := process.PidsWithContext(ctx)
	if err != nil {
		return err
	}
	for _, id := range pids {
		pid := int(id)
		if args := proc.Args(pid); runs(args, a.Name) && mayHold(pid, args, a.ACP.Unwatched, record) && !h.Owns(pid) && !h.LiveView.Follows(a.Name, pid, record.Directory) {
			remedy := ""
			if a.Hooks != nil {
				remedy = `. After "whowaits setup ` + a.Name + `", whowaits can tell for sure`
			}
			return held("%s runs in the session's folder (process %d), and may still have it open; quit it first%s", a.Label, pid, remedy)
		}
	}
	return nil
}

// runs reports whether a command line is that of a program, which may be a script.
func runs(args []string, program string) bool {
	stem := func(path string) string {
		name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(path), "."), ".")
		return name
	}
	if len(args) > 0 && slices.Contains([]string{"node", "nodejs", "bun"}, stem(args[0])) {
		args = slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	}
	return len(args) > 0 && stem(args[0]) == program
}

// mayHold reports whether an agent's process runs in a session's folder, and was told to
// resume it or is old enough to have written its last record.
func mayHold(pid int, args []string, words *agent.Unwatched, record *session.Record) bool {
	const slack = 1500 * time.Millisecond // start times are known to a second or so
	caller := agent.Caller{Args: args}
	dir, err := (&process.Process{Pid: int32(pid)}).Cwd()
	switch {
	case err != nil || dir != workspace.Canonical(record.Directory) || caller.Given(words.Never...):
		return false
	case caller.Given(words.Resuming...) && !namesAnother(args, words.Resuming, record.ID):
		return true
	default: // the last record of a session that we have hosted may well be our own
		return record.HostedBy == "" && session.TimeOf(proc.StartedAt(pid).Add(-slack)) <= record.LastSeen
	}
}

// namesAnother reports whether one of flags has another session's id as its value. One
// that is as long as id is taken for an id, and not for a word such as "latest".
func namesAnother(args, flags []string, id string) bool {
	for i, arg := range args {
		flag, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if slices.Contains(flags, flag) && len(value) == len(id) && value != id {
			return true
		}
	}
	return false
}
