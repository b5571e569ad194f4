package proc

// LacksTerminal reports whether a process is known to run with no controlling terminal.
func LacksTerminal(pid int) bool {
	j, ok := jobOf(pid)
	return ok && j.terminal == 0
}
