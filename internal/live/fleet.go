package live

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"whowaits/internal/session"
)

// Fleet is the machines that share a database. It is shared: do not change it.
type Fleet struct {
	Machines []Member // by name
	Outage   string   // why the database is out of our reach, if it is
}

// Member is one daemon of a fleet.
type Member struct {
	session.Machine
	Local     bool
	Reachable bool
	LastSeen  session.Time  // of an unreachable one, by the database's clock
	Skew      time.Duration // how far its clock is ahead of the database's
	Twin      bool          // another daemon goes by the same machine id
}

// TwinAdvice tells the user of twins what to do.
const TwinAdvice = "Two daemons have the same machine id, as after copying a data folder. " +
	"Stop the copy, delete the file machine-id in its data folder, and start it again."

// Fleet returns the machines that share the database, or nil if it is not shared.
func (h *Hub) Fleet() *Fleet {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.others.fleet
}

// SetOutage says why the database cannot be reached, or with no reason that it can.
func (h *Hub) SetOutage(reason string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.others.outage = reason
	h.listMachinesLocked()
	h.publishLocked()
}

// SetSkew says how far our clock is ahead of the database's. The ends of sessions are
// dated by the latter, so that one mark of Membership serves for every machine.
func (h *Hub) SetSkew(skew time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.skew = skew
	if h.lastEnd == h.startedAt {
		h.lastEnd = session.Now().Add(-skew)
	}
	h.listMachinesLocked()
	h.publishLocked()
}

// listMachinesLocked lists the machines. The list keeps its address while it stays the same.
func (h *Hub) listMachinesLocked() {
	o := &h.others
	fleet := &Fleet{Outage: o.outage, Machines: []Member{{Machine: h.Machine, Local: true, Reachable: true, Skew: h.skew}}}
	for _, key := range slices.Sorted(maps.Keys(o.reports)) {
		member := o.reports[key].Member
		fleet.Machines[0].Twin = fleet.Machines[0].Twin || member.Twin && member.ID == h.Machine.ID
		fleet.Machines = append(fleet.Machines, member)
	}
	slices.SortStableFunc(fleet.Machines, func(a, b Member) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	if o.fleet == nil || o.outage != o.fleet.Outage || !slices.Equal(fleet.Machines, o.fleet.Machines) {
		o.fleet = fleet
	}
}
