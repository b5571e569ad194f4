package live

import (
	"slices"
	"time"

	"whowaits/internal/session"
)

// dismissalAge outlasts the rows of a machine that stays out of reach.
const dismissalAge = 48 * time.Hour

// dismissal is the user's word that a row is stale. Its JSON is a stored format.
type dismissal struct {
	At       session.Time `json:"at"`
	Messages int          `json:"messages"` // that were stored by then
}

// CanDismiss reports whether r is a row that we cannot vouch for: no source knows its
// status, or that rests on the last word of one that may have missed what came next.
func (r *Row) CanDismiss() bool {
	return r.Status == session.Unknown || r.Status != session.Done && !tellsThePresent(r.Source)
}

func tellsThePresent(source session.Source) bool {
	return source == session.SourceHost || source == session.SourceAgent || source == session.SourceHerdr
}

// Dismiss takes a row out of the view until its session speaks again. The row is this
// machine's, or that of one which is out of reach. Any other machine must be asked itself,
// and is returned.
func (h *Hub) Dismiss(id string) (ask *session.Machine, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch row := h.shown[id]; {
	case row == nil:
		return nil, session.ErrNotFound
	case row.Dismissed:
		return nil, nil
	case !row.CanDismiss():
		return nil, session.Refuse(session.Conflict, "not_dismissible", "its status is known to hold; a result leaves when it is marked as seen")
	case !row.Remote:
		e := h.entries[id]
		h.dismissed[id] = dismissal{session.Now(), e.record.Messages}
		h.refreshLocked(e, looked)
	case h.others.isCurrent(row.Machine.ID):
		return &row.Machine, nil
	default:
		h.others.dismissed[id] = session.Now()
		h.others.touched = append(h.others.touched, id)
	}
	h.watchChanged.Raise()
	h.publishLocked()
	return nil, nil
}

func (o *others) isCurrent(machineID string) bool {
	for _, report := range o.reports {
		if report.ID == machineID && report.Current {
			return true
		}
	}
	return false
}

// reviewDismissalLocked ends e's dismissal if e has spoken since, and reports whether it still holds.
func (h *Hub) reviewDismissalLocked(e *entry, ev *evidence) bool {
	d, dismissed := h.dismissed[e.id]
	if !dismissed {
		return false
	}
	spoke := e.record.Messages > d.Messages || max(ev.turn.Started, ev.turn.Resumed, ev.turn.Ended) > d.At ||
		slices.ContainsFunc(ev.observations, func(o session.Observation) bool {
			return max(o.At, o.Heard, o.Ended, o.HeldSince) > d.At || o.Status != session.Unknown && tellsThePresent(o.Source)
		})
	if spoke {
		delete(h.dismissed, e.id)
		h.watchChanged.Raise()
	}
	return !spoke
}

// asDismissedLocked returns another machine's row as we show it. A dismissal ends when that machine is back.
func (h *Hub) asDismissedLocked(row *Row, current bool) *Row {
	if _, dismissed := h.others.dismissed[row.ID]; !dismissed {
		return row
	}
	if current {
		delete(h.others.dismissed, row.ID)
		h.watchChanged.Raise()
		return row
	}
	hidden := *row
	hidden.Dismissed = true
	return &hidden
}
