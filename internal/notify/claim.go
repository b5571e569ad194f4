package notify

import (
	"cmp"
	"context"
	"time"

	"whowaits/internal/session"
)

// Need is what a session needs, in terms that hold on every machine where it is live.
type Need struct {
	SessionID, Kind string
	Wording         string        // a digest of the ask; empty if that is not known
	Age             time.Duration // since it began
}

// sentElsewhere returns the sessions among due of whose needs another machine has notified, and claims
// the rest. Without the database it returns none, since two notifications are better than none.
func (n *Notifier) sentElsewhere(ctx context.Context, due, mutes []string, reachable bool) map[string]bool {
	if n.Claim == nil || n.Store.Down() != nil {
		return nil
	}
	w, now := n.watcher, session.Now()
	var needs []Need
	for _, id := range due {
		s, row := w.watches[id], w.rows[id]
		// A reminder follows our own notification.
		if s.pending == nil || w.objection(row, mutes, reachable) != "" || n.Store.Excludes(row.Directory) {
			continue
		}
		began := s.pending.At
		if s.told == nil && row.Since != 0 {
			began = min(began, row.Since)
		}
		need := Need{SessionID: id, Kind: s.pending.Need, Age: now.Sub(began)}
		if len(row.Asks) > 0 {
			need.Wording = wordingOf(cmp.Or(s.shownAsk(row), &row.Asks[0]))
		}
		needs = append(needs, need)
	}
	if len(needs) == 0 {
		return nil
	}
	taken, err := n.Claim(ctx, needs)
	warn(ctx, err)
	return taken
}
