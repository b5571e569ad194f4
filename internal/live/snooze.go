package live

import (
	"slices"
	"time"

	"whowaits/internal/session"
)

// longestSnooze bounds how far ahead a snooze may end.
const longestSnooze = 31 * 24 * time.Hour

// snooze is the user's word that a row can wait. Its JSON is a stored format.
type snooze struct {
	At     session.Time   `json:"at"`
	Until  session.Time   `json:"until"`
	Status session.Status `json:"status"`
}

// covers reports whether row still shows what was snoozed.
func (s snooze) covers(row *Row) bool {
	isNew := func(ask session.Ask) bool { return ask.At > s.At }
	return row.Status == s.Status && row.Since <= s.At && !slices.ContainsFunc(row.Asks, isNew) && (row.Ask == nil || !isNew(*row.Ask))
}

// Snooze sets a row of this machine aside until a time, or until it has a new status or ask.
// A time that has passed wakes it. A result that was seen is unseen again, so that it returns.
func (h *Hub) Snooze(id string, until session.Time) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	e, now := h.entries[id], session.Now()
	if e == nil || e.row == nil {
		return session.ErrNotFound
	}
	if until.Sub(now) > longestSnooze {
		return session.Refuse(session.Invalid, "invalid_time", "a snooze lasts at most %.0f days", longestSnooze.Hours()/24)
	}
	if until > now && e.row.Status == session.Idle && e.ResultAt != 0 && e.Outcome != session.Cancelled {
		e.SeenAt = e.ResultAt - 1
		h.refreshLocked(e, looked)
	}
	h.snoozed[id] = snooze{At: max(now, e.row.Since), Until: until, Status: e.row.Status}
	h.showLocked(e)
	h.wakeLocked()
	h.watchChanged.Raise()
	h.publishLocked()
	return nil
}

func (h *Hub) addSnoozeLocked(row *Row) {
	if s := h.snoozed[row.ID]; s.Until > session.Now() && s.covers(row) {
		row.SnoozedUntil = s.Until
	}
}

// wakeLocked ends the snoozes that are over, and arranges the next look. That is
// within a minute, since timers stand still while a laptop sleeps.
func (h *Hub) wakeLocked() {
	now, pause := session.Now(), time.Minute
	for id, s := range h.snoozed {
		if s.Until > now {
			pause = min(pause, s.Until.Sub(now))
			continue
		}
		delete(h.snoozed, id)
		h.watchChanged.Raise()
		if e := h.entries[id]; e != nil {
			h.showLocked(e)
		}
	}
	if h.alarm != nil {
		h.alarm.Stop()
	}
	if len(h.snoozed) > 0 {
		h.alarm = time.AfterFunc(pause, h.wake)
	}
}

func (h *Hub) wake() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.closed {
		h.wakeLocked()
		h.publishLocked()
	}
}
