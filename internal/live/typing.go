package live

import "whowaits/internal/session"

// TurnStarted returns when the latest turn in a session's transcript began, or zero.
func (o Own) TurnStarted(id string) session.Time {
	o.hub.mu.Lock()
	defer o.hub.mu.Unlock()
	if e := o.hub.entries[id]; e != nil {
		return e.record.Turn.Started
	}
	return 0
}

// Neighbours returns what the sources say of the other sessions that have a terminal, even of
// those that have no row yet. It leaves out subagents, and sessions whose id is made up,
// such as a job that an agent has started and that reports for itself.
func (o Own) Neighbours(id string) (others []session.Observation) {
	o.hub.mu.Lock()
	defer o.hub.mu.Unlock()
	for _, e := range o.hub.entries {
		if e.id != id && len(e.observations) > 0 && e.reported.Terminal.Kind != "" && !e.placeholder && !e.reportsItself() && !e.subordinate() {
			others = append(others, e.reported)
		}
	}
	return others
}
