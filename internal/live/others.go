package live

import (
	"cmp"
	"reflect"

	"whowaits/internal/session"
)

// Report is what another daemon shows. The hub keeps it: do not change it afterwards.
type Report struct {
	Member
	// Rows are as we are to show them, by id. One that is as it was keeps its address.
	Rows map[string]*Row
	// Current says that the rows are known to hold now.
	Current bool
	LastEnd session.Time // see Membership
	// Shown counts its changes that bear on the history, and Stored those of them that are stored.
	Shown, Stored int64
}

// others is what the hub holds of the other machines.
type others struct {
	reports map[string]*Report // by the key of each daemon
	touched []string           // the sessions whose rows the present operation has altered
	outage  string             // see SetOutage
	fleet   *Fleet             // nil until Join
	told    *Fleet             // as last published
	ring    []*session.Transition
	// reported is closed, and replaced, at each report.
	reported chan struct{}
	// late has the Shown of each daemon for which a history read has given up waiting.
	late  map[string]int64
	hurry func()
	// dismissed has when the user dismissed each row of a machine that is out of reach.
	dismissed map[string]session.Time
}

// Join makes the hub one of a fleet. hurry asks the others to store at once what they have
// shown, and must not block.
func (h *Hub) Join(hurry func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.others.hurry = hurry
	h.listMachinesLocked()
	h.publishLocked()
}

// Reported takes the reports of some other daemons as one change. A nil report drops its daemon.
func (h *Hub) Reported(reports map[string]*Report) {
	h.mu.Lock()
	defer h.mu.Unlock()
	o := &h.others
	for key, next := range reports {
		last := cmp.Or(o.reports[key], &Report{})
		o.reports[key] = next
		if next == nil {
			delete(o.reports, key)
			next = &Report{}
		}
		for id, row := range last.Rows {
			if next.Rows[id] != row {
				o.touched = append(o.touched, id)
			}
		}
		for id := range next.Rows {
			if last.Rows[id] == nil {
				o.touched = append(o.touched, id)
			}
		}
		h.lastEnd = max(h.lastEnd, next.LastEnd)
		if report := o.reports[key]; o.late[key] != 0 && !report.owes(o.late[key]) {
			delete(o.late, key)
			h.bumpLocked()
		}
	}
	h.listMachinesLocked()
	close(o.reported)
	o.reported = make(chan struct{})
	h.publishLocked()
}

// mergeLocked returns what the present operation altered of the whole fleet's view,
// given what it altered of ours.
func (h *Hub) mergeLocked(own Change) Change {
	o, merged := &h.others, Change{header: own.header}
	touched := append(o.touched, own.Removed...) //nolint:gocritic // o.touched is emptied below
	for _, row := range own.Rows {
		touched = append(touched, row.ID)
	}
	o.touched = nil
	joinedOrLeft := false
	for _, id := range touched {
		was, is := h.shown[id], h.bestRowLocked(id)
		switch {
		case reflect.DeepEqual(was, is):
			continue
		case is == nil:
			delete(h.shown, id)
			merged.Removed = append(merged.Removed, id)
		case is.Dismissed:
			h.shown[id] = is
			merged.Removed = append(merged.Removed, id)
		default:
			h.shown[id] = is
			merged.Rows = append(merged.Rows, is)
		}
		joinedOrLeft = joinedOrLeft || was.runsElsewhere() != is.runsElsewhere()
	}
	if joinedOrLeft {
		h.version.Revision++
	}
	if o.fleet != o.told {
		o.told, merged.Fleet, merged.header = o.fleet, o.fleet, true
	}
	return merged
}

func (r *Row) runsElsewhere() bool { return r != nil && r.Remote && r.Connected }

// bestRowLocked chooses among the machines that have a row for a session: one that is
// known to hold, then one that is connected, then ours, then the first by machine id.
func (h *Hub) bestRowLocked(id string) *Row {
	rank := func(row *Row, current bool) (n int) {
		if !current {
			n = 2
		}
		if !row.Connected {
			n++
		}
		return n
	}
	best, bestRank, bestKey := h.ownRowLocked(id), 0, ""
	if best != nil {
		bestRank = rank(best, true)
	}
	for key, report := range h.others.reports {
		if row := report.Rows[id]; row != nil {
			row = h.asDismissedLocked(row, report.Current)
			n, key := rank(row, report.Current), report.ID+" "+key
			if best == nil || n < bestRank || n == bestRank && key < bestKey {
				best, bestRank, bestKey = row, n, key
			}
		}
	}
	return best
}

// UnseenElsewhere returns the other machines that show a session's result as not yet looked at.
func (h *Hub) UnseenElsewhere(id string) (machines []session.Machine) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, report := range h.others.reports {
		if row := report.Rows[id]; row != nil && row.Status == session.Done {
			machines = append(machines, report.Machine)
		}
	}
	return machines
}
