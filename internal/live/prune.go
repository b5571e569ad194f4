package live

import (
	"context"
	"time"

	"whowaits/internal/session"
)

// probation is how long a date must stand before it is believed, if it follows a silence as long.
const probation = 7 * 24 * time.Hour

// prune deletes the stored entries that are past their retention.
func (h *Hub) prune(ctx context.Context, uptime time.Duration) error {
	now := session.Surely()
	if uptime < probation {
		// A clock that was ahead at our start looks just like a long silence in the timeline.
		// So ages are counted up to that silence, until the entries after it have stood for a while.
		settled := now.Add(-probation)
		last, err := h.Store.Timeline(ctx, session.TimelineFilter{Machine: h.Machine.ID, BeforeAt: settled, BeforeID: 1, Limit: 1})
		if err != nil {
			return err
		}
		if len(last) > 0 && settled.Sub(last[0].At) > probation {
			now = last[0].At
		}
	}
	return h.Store.PruneTimeline(ctx, now.Add(-h.Retention))
}
