package live

import (
	"cmp"
	"slices"
	"time"

	"whowaits/internal/session"
)

// settleTime is how long a session must have been free of waits for its earlier
// asks to count as answered. Between two queued asks it is free for an instant.
const settleTime = time.Second

// Offer is an ask that can be answered, with the source that takes the answer.
type Offer struct {
	Ask    session.Ask
	Source session.Observation
}

// asks is what the hub remembers of a session's asks.
type asks struct {
	taken map[string]bool // answered through us, and still reported
	// freeSince is when the session's latest stretch with no wait began, and settled
	// that of the latest one which lasted. A waiting hook is not told when its ask is
	// answered in the terminal.
	freeSince, settled session.Time
}

// follow notes the status that a fold gave.
func (a *asks) follow(s *state, now session.Time) {
	at := cmp.Or(s.dated, now)
	switch {
	case s.status != session.Blocked && a.freeSince == 0:
		a.freeSince = at
	case s.status == session.Blocked && a.freeSince != 0:
		if at.Sub(a.freeSince) > settleTime {
			a.settled = a.freeSince
		}
		a.freeSince = 0
	}
}

// offers returns the open asks of the one source that knows them best, oldest
// first. reported says that it has any, be they answered already.
func (e *entry) offers() (open []Offer, reported bool) {
	if e.status != session.Blocked {
		return nil, false
	}
	// Herdr only reads the screen, so any other source is the better one here.
	var best session.Observation
	for _, o := range e.evidence().observations {
		if len(o.Asks) > 0 && (best.Asks == nil || best.Source == session.SourceHerdr) {
			best = o
		}
	}
	for _, ask := range best.Asks {
		if best.Source == session.SourceHook && ask.At < e.asks.settled {
			continue
		}
		reported = true
		if !e.asks.taken[ask.ID] {
			open = append(open, Offer{ask, best})
		}
	}
	return open, reported
}

// forgetAnswered drops the marks of asks that no source reports any more.
func (e *entry) forgetAnswered() {
	for id := range e.asks.taken {
		reports := func(o session.Observation) bool {
			return slices.ContainsFunc(o.Asks, func(ask session.Ask) bool { return ask.ID == id })
		}
		if !slices.ContainsFunc(e.evidence().observations, reports) {
			delete(e.asks.taken, id)
		}
	}
}

// Row returns a session's row in the live view, which may be another machine's, or nil.
// It is shared: do not change it.
func (h *Hub) Row(id string) *Row {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.shown[id]
}

// Take removes an open ask from every screen, so that only one caller can answer it.
// It reports false if the ask is not open. giveBack undoes it.
func (h *Hub) Take(sessionID, askID string) (offer Offer, giveBack func(), ok bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	e := h.entries[sessionID]
	if e == nil {
		return offer, nil, false
	}
	open, _ := e.offers()
	i := slices.IndexFunc(open, func(o Offer) bool { return o.Ask.ID == askID })
	if i < 0 {
		return offer, nil, false
	}
	if e.asks.taken == nil {
		e.asks.taken = map[string]bool{}
	}
	e.asks.taken[askID] = true
	h.showLocked(e)
	h.publishLocked()
	return open[i], func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(e.asks.taken, askID)
		h.showLocked(e)
		h.publishLocked()
	}, true
}
