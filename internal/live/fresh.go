package live

import (
	"context"
	"time"
)

// patience bounds a history read's wait for other machines' writes.
const patience = time.Second

// AwaitOthers returns once the other machines have stored the statuses that their rows have
// shown so far. If that takes too long it returns anyway, and the version moves when
// they have.
func (h *Hub) AwaitOthers(ctx context.Context) {
	h.mu.Lock()
	o := &h.others
	owed := map[string]int64{}
	for key, r := range o.reports {
		if r.owes(r.Shown) {
			owed[key] = r.Shown
		}
	}
	h.mu.Unlock()
	if len(owed) == 0 {
		return
	}
	o.hurry()
	timer := time.NewTimer(patience)
	defer timer.Stop()
	for tired := false; ctx.Err() == nil; {
		h.mu.Lock()
		for key, shown := range owed {
			if !o.reports[key].owes(shown) {
				delete(owed, key)
			} else if tired || o.late[key] != 0 { // reads do not queue up behind one that is late
				o.late[key] = max(o.late[key], shown)
				delete(owed, key)
			}
		}
		reported := o.reported
		h.mu.Unlock()
		if len(owed) == 0 {
			return
		}
		select {
		case <-reported:
		case <-timer.C:
			tired = true
		case <-ctx.Done():
		}
	}
}

// owes reports whether r, which may be nil, has yet to store some of its first changes.
func (r *Report) owes(changes int64) bool { return r != nil && r.Current && r.Stored < changes }
