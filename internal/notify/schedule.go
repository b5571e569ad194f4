package notify

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"whowaits/internal/session"
)

// gatherTime is how long a need that is due waits for others that nearly are.
const gatherTime = 2 * time.Second

// placeTime is how long a session that has just appeared gets for its project to be found, which may be muted.
const placeTime = 250 * time.Millisecond

// dueAt returns when a session next has something to send, or zero.
func (w *watcher) dueAt(id string) session.Time {
	switch s := w.watches[id]; {
	case s.pending != nil:
		due := s.pending.At.Add(w.Grace)
		if row := w.rows[id]; row != nil && row.Worktree == "" {
			due = max(due, min(row.ConnectedAt, s.pending.At).Add(placeTime))
		}
		return due
	case w.Reminder > 0 && s.told.Need == needsAnswer && s.told.Tag != "" && !s.told.Reminded && s.told.open(w.rows[id]):
		return s.told.At.Add(w.Reminder)
	default:
		return 0
	}
}

// nextMessage returns when the next message leaves, or zero if none is planned.
func (w *watcher) nextMessage() session.Time {
	var dues []session.Time
	for id := range w.watches {
		if at := w.dueAt(id); at != 0 {
			dues = append(dues, at)
		}
	}
	if len(dues) == 0 {
		return 0
	}
	next := max(slices.Min(dues), w.sentAt.Add(w.Burst))
	limit := next.Add(min(gatherTime, w.Burst))
	for _, at := range dues {
		if at <= limit {
			next = max(next, at)
		}
	}
	return next
}

// pause returns how long nothing needs doing, unless a row changes. It is at most
// a minute, since timers stand still while a laptop sleeps.
func (w *watcher) pause() time.Duration {
	now := session.Now()
	latest := now.Add(time.Minute)
	next := min(latest, cmp.Or(w.nextMessage(), latest))
	for _, s := range w.watches {
		next = min(next, cmp.Or(s.keepUntil, latest))
	}
	return next.Sub(now)
}

// due forgets the waits that have been missing for too long, and returns the sessions to notify of now.
func (w *watcher) due() []string {
	now := session.Now()
	// If the clock was set back, stored times are pulled back too, so that nothing is delayed.
	w.sentAt = min(w.sentAt, now)
	for id, s := range w.watches {
		s.keepUntil = min(s.keepUntil, now.Add(reappearTime))
		if s.pending != nil {
			s.pending.At = min(s.pending.At, now)
		}
		if s.keepUntil != 0 && s.keepUntil <= now {
			w.update(id, w.rows[id])
		}
	}
	if next := w.nextMessage(); next == 0 || next > now {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w.watches)), func(id string) bool {
		at := w.dueAt(id)
		return at == 0 || at > now
	})
}
