package live

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"whowaits/internal/session"
)

// backlog is how many changes a subscriber may fall behind.
const backlog = 256

// View is the live sessions at one moment. Rows are shared: do not change them.
type View struct {
	Version  session.Version
	Progress session.Progress
	Rows     []*Row
	Fleet    *Fleet // nil unless the database is shared; in a Change, unless it differs
}

// Change is a step from one view to the next. Its Rows are those that differ.
type Change struct {
	View
	Removed []string
	header  bool // the version or the progress moved
}

// Subscription delivers changes. Changes is closed when the reader has fallen
// too far behind, or the hub stops.
type Subscription struct {
	Changes chan Change
	own     bool // it leaves out the other machines
}

// View returns every row: those that need the user first, longest wait on top.
func (h *Hub) View() View {
	h.mu.Lock()
	view := h.viewLocked(false)
	h.mu.Unlock()
	slices.SortFunc(view.Rows, compareRows)
	return view
}

// Subscribe returns the present view and the changes that follow it.
func (h *Hub) Subscribe() (View, *Subscription) { return h.subscribe(false) }

func (h *Hub) subscribe(own bool) (View, *Subscription) {
	sub := &Subscription{Changes: make(chan Change, backlog), own: own}
	h.mu.Lock()
	view := h.viewLocked(own)
	h.subscribers[sub] = true
	if h.closed {
		h.dropLocked(sub)
	}
	h.mu.Unlock()
	slices.SortFunc(view.Rows, compareRows)
	return view, sub
}

// Unsubscribe ends sub, if it has not ended.
func (h *Hub) Unsubscribe(sub *Subscription) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.dropLocked(sub)
}

func (h *Hub) dropLocked(sub *Subscription) {
	if h.subscribers[sub] {
		delete(h.subscribers, sub)
		close(sub.Changes)
	}
}

func (h *Hub) headerLocked() View {
	progress := h.progress
	progress.Complete = progress.Complete && len(h.awaited) == 0 && len(h.leftOpen) == 0
	return View{Version: h.version, Progress: progress}
}

func (h *Hub) viewLocked(own bool) View {
	view := h.headerLocked()
	if own {
		view.Rows = h.ownRowsLocked()
	} else {
		view.Rows, view.Fleet = slices.Collect(maps.Values(h.shown)), h.others.fleet
		view.Rows = slices.DeleteFunc(view.Rows, func(r *Row) bool { return r.Dismissed })
	}
	return view
}

// publishLocked sends what the present operation altered.
func (h *Hub) publishLocked() {
	own, all := h.change, h.mergeLocked(h.change)
	h.change = Change{}
	header := h.headerLocked()
	for sub := range h.subscribers {
		change := all
		if sub.own {
			change = own
		}
		if !change.header && len(change.Rows)+len(change.Removed) == 0 {
			continue
		}
		change.Version, change.Progress = header.Version, header.Progress
		select {
		case sub.Changes <- change:
		default:
			h.dropLocked(sub)
		}
	}
}

var attention = []session.Status{session.Blocked, session.Done, session.Working, session.Idle, session.Unknown}

func compareRows(a, b *Row) int {
	const undated = session.Time(math.MaxInt64)
	return cmp.Or(
		cmp.Compare(slices.Index(attention, a.Status), slices.Index(attention, b.Status)),
		cmp.Compare(cmp.Or(a.Since, a.WatchedSince, undated), cmp.Or(b.Since, b.WatchedSince, undated)),
		cmp.Compare(a.ID, b.ID))
}
