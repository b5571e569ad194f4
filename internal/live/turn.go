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
