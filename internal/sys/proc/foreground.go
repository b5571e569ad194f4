package proc

// job is a process's place in its terminal.
type job struct {
	terminal   int64 // the device; zero if it has none
	group      int
	foreground int // the group that the terminal's keys go to
	stopped    bool
}

// HasTerminal reports whether a process has a controlling terminal.
func HasTerminal(pid int) bool {
	j, ok := jobOf(pid)
	return ok && j.terminal != 0
}

// InForeground reports whether a process runs, unsuspended, in the foreground of the
// terminal of the process leader. It is false where the system does not tell.
func InForeground(pid, leader int) bool {
	own, known := jobOf(pid)
	leaders, leaderKnown := jobOf(leader)
	return known && leaderKnown && own.terminal != 0 && own.terminal == leaders.terminal && own.group == own.foreground && !own.stopped
}

// SameTerminal reports whether two processes have one controlling terminal. It is false where the system does not tell.
func SameTerminal(pid, other int) bool {
	own, known := jobOf(pid)
	others, otherKnown := jobOf(other)
	return known && otherKnown && own.terminal != 0 && own.terminal == others.terminal
}
