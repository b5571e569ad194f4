package terminal

import (
	"maps"
	"sync"

	"whowaits/internal/live"
)

// leftovers are the texts that may lie in agents' inputs by our doing, and so are not the
// user's drafts: the last reply, or the prompt that a stop put back.
type leftovers struct {
	mu        sync.Mutex
	bySession map[string]string
}

func (l *leftovers) of(sessionID string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.bySession[sessionID]
}

// set also forgets those of the sessions that have ended.
func (l *leftovers) set(own live.Own, sessionID, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bySession == nil {
		l.bySession = map[string]string{}
	}
	l.bySession[sessionID] = text
	maps.DeleteFunc(l.bySession, func(id, _ string) bool { return own.Row(id) == nil })
}
