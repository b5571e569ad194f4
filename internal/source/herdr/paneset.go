package herdr

import (
	"slices"

	"whowaits/internal/session"
)

// paneSet is the agent panes of one Herdr session. It does no I/O.
//
// Reads say which panes there are, and events say their status. Neither is
// dated, and Herdr sends a pane's events 100 ms apart, so a read may be ahead of
// them or behind. To take its status at once could undo an event, or be undone
// by a stale one. A read that differs therefore only raises a doubt, which the
// next event lifts; see overrule for when none comes.
type paneSet struct {
	herdrSession, machineID string
	panes                   []*pane
	takesInput              bool            // its Herdr is new enough for answers and replies
	keyboards               map[string]bool // by agent: control/terminal types its replies
}

// rebuild takes the first read of a connection. Of the past it keeps only ids.
func (s *paneSet) rebuild(records []Agent) {
	s.read(records, 0)
	for _, p := range s.panes {
		p.restart(statusOf(p.record.Status), 0)
		p.seq = p.record.Seq
	}
}

// read takes a successful read, which ends the agents that it lacks.
func (s *paneSet) read(records []Agent, now session.Time) {
	known := s.match(records)
	s.panes = known
	for i, record := range records {
		p, fresh := known[i], known[i] == nil
		if fresh {
			p = &pane{placeholder: placeholderID(s.machineID, session.Qualify(s.herdrSession, record.Pane), record.Kind, s.taken)}
			s.panes[i] = p
		}
		switch switched := p.describe(record); {
		case fresh || switched && p.inTurn:
			p.restart(statusOf(record.Status), now)
		case switched:
			p.restart(session.Idle, now) // the events of its first turn may be on their way
		}
		switch {
		case p.agrees():
			p.seq, p.doubted = record.Seq, 0
		case p.doubted == 0:
			p.doubted = now
		}
	}
}

// match returns the pane that each record continues, or nil. It follows the
// terminal across a move, and failing that the pane's id across a restart.
func (s *paneSet) match(records []Agent) []*pane {
	found, left := make([]*pane, len(records)), slices.Clone(s.panes)
	for _, key := range []func(Agent) string{
		func(a Agent) string { return a.Terminal },
		func(a Agent) string { return a.Pane },
	} {
		for i, record := range records {
			j := slices.IndexFunc(left, func(p *pane) bool { return key(p.record) == key(record) && p.record.Kind == record.Kind })
			if found[i] == nil && j >= 0 {
				found[i] = left[j]
				left = slices.Delete(left, j, j+1)
			}
		}
	}
	return found
}

func (s *paneSet) taken(placeholder string) bool {
	return slices.ContainsFunc(s.panes, func(p *pane) bool { return p != nil && p.placeholder == placeholder })
}

// overrule takes the last read's word for each pane that has been in doubt since
// the given time or longer, and reports whether any had: events were missed.
func (s *paneSet) overrule(since session.Time) (missed bool) {
	for _, p := range s.panes {
		if p.doubted != 0 && p.doubted <= since {
			p.enter(statusOf(p.record.Status), p.doubted)
			p.seq, missed = p.record.Seq, true
		}
	}
	return missed
}

func (s *paneSet) inDoubt() bool {
	return slices.ContainsFunc(s.panes, func(p *pane) bool { return p.doubted != 0 })
}

// subject returns the pane that an event is about. It returns nil if we know no
// such agent there, as when one has just quit to its shell.
func (s *paneSet) subject(c change) *pane {
	for _, p := range s.panes {
		if p.record.Pane == c.Pane && (c.Agent == p.record.Kind || c.Agent == "" && statusOf(c.Status) != session.Unknown) {
			return p
		}
	}
	return nil
}

// hear takes a status event. One that repeats the status says nothing.
func (s *paneSet) hear(c change) {
	if p := s.subject(c); p != nil && p.status != statusOf(c.Status) {
		p.enter(statusOf(c.Status), max(c.at, p.at))
	}
}

// blur keeps the panes, but forgets their status.
func (s *paneSet) blur() {
	for _, p := range s.panes {
		p.restart(session.Unknown, 0)
	}
}

func (s *paneSet) observations() (all []session.Observation) {
	for _, p := range s.panes {
		o := p.observation(s.herdrSession)
		o.Route, o.TakesReplies = feedName, s.takesInput && p.status != session.Unknown && !s.keyboards[p.record.Kind]
		all = append(all, o)
	}
	return all
}
