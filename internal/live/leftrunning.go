package live

import (
	"slices"

	"whowaits/internal/session"
)

// LeftRunning returns the sessions of a feed that had a turn running when the last run ended,
// each with when it was last watched. It must be called before Run.
func (h *Hub) LeftRunning(feed string) map[string]session.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	running := map[string]session.Time{}
	for _, left := range h.leftOpen {
		if (left.Status == session.Working || left.Status == session.Blocked) && slices.Contains(left.Feeds, feed) {
			running[left.ID] = left.Until
		}
	}
	return running
}
