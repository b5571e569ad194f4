package live

import (
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// Follows reports whether a source tells which sessions an agent's process holds. An agent may run as a
// launcher and its child, or as the client of a service, which then speaks for its folder.
func (h *Hub) Follows(client string, pid int, directory string) bool {
	var known []session.Observation
	h.mu.Lock()
	for _, e := range h.entries {
		for _, o := range e.observations {
			if o.Client == client && !o.Placeholder && (o.Source == session.SourceAgent || o.Source == session.SourceHook) {
				known = append(known, o)
			}
		}
	}
	h.mu.Unlock()
	launcher, _ := proc.Parent(pid) // one that has ended is nobody's
	for _, o := range known {
		parent, _ := proc.Parent(o.PID)
		if o.PID != 0 && (o.PID == pid || o.PID == launcher || parent == pid) || o.Source == session.SourceAgent && o.Directory == directory {
			return true
		}
	}
	return false
}
