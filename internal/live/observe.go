package live

import (
	"reflect"

	"whowaits/internal/session"
)

// Rebuild implements session.Sink.
func (h *Hub) Rebuild(feed string, all []session.Observation) { h.observe(feed, all, rebuilt) }

// Update implements session.Sink.
func (h *Hub) Update(feed string, all []session.Observation) { h.observe(feed, all, observed) }

func (h *Hub) observe(feed string, all []session.Observation, why cause) {
	if why == rebuilt {
		h.recallFirst(feed, all)
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	for _, o := range all {
		if e := h.entryLocked(o.SessionID); !e.recalled {
			h.recallLaterLocked(e)
		}
	}
	now := session.Now()
	all = h.concludeLocked(all, now)
	touched := h.replaceLocked(feed, all, why, now)
	touched = append(touched, h.linkLocked()...)
	for _, o := range all {
		e := h.entries[o.SessionID]
		e.awaited = false
		if len(e.observations) == 0 {
			touched = append(touched, e)
		}
	}
	for _, e := range touched {
		if why == rebuilt {
			e.rebuiltAt = now
		}
		h.refreshLocked(e, why)
		h.wanted[e.id] = true
	}
	if len(touched) > 0 {
		h.wanting.Raise()
	}
	if h.awaited[feed] {
		delete(h.awaited, feed)
		h.change.header = true
		if len(h.awaited) == 0 {
			close(h.ready)
		}
	}
	h.publishLocked()
}

// replaceLocked makes all the sources of a feed, and returns the entries that this touches.
func (h *Hub) replaceLocked(feed string, all []session.Observation, why cause, now session.Time) (touched []*entry) {
	before, after := h.feeds[feed], make(map[string]string, len(all))
	latest := make(map[string]session.Observation, len(all))
	for _, o := range all {
		if o.At > now {
			o.At = 0 // a date from a clock that is ahead says nothing
		}
		if o.Source == session.SourceHerdr {
			o = h.notePaneLocked(observationKey{feed, o.Holder}, o)
		}
		after[o.Holder], latest[o.Holder] = o.SessionID, o
	}
	for holder, id := range before {
		e, key := h.entries[id], observationKey{feed, holder}
		switch {
		case after[holder] == id:
			continue
		case after[holder] == "":
			delete(h.panes, key)
		case e.placeholder && !latest[holder].Placeholder && latest[holder].Client == e.observations[key].Client:
			h.mergePlaceholderLocked(e, h.entries[after[holder]])
		case why == observed:
			e.SeenAt = max(e.SeenAt, e.ResultAt) // the user left it for another, in the same terminal
			e.abandoned = true
		}
		if e.observations[key].Ended > e.departed.Ended {
			e.departed = e.observations[key]
		}
		delete(e.observations, key)
		touched = append(touched, e)
	}
	for _, o := range all {
		o = latest[o.Holder]
		e, key := h.entries[o.SessionID], observationKey{feed, o.Holder}
		last := e.observations[key]
		overtaken := o.At != 0 && o.At < last.At && last.At <= now
		if why == rebuilt || !overtaken && !reflect.DeepEqual(last, o) {
			if last.Unseen && !o.Unseen && o.Status == session.Idle {
				e.SeenAt = max(e.SeenAt, e.ResultAt) // the user looked at the pane
			}
			if last.SessionID == "" {
				e.abandoned = false
			}
			e.observations[key], e.placeholder = o, o.Placeholder
			touched = append(touched, e)
		}
	}
	h.feeds[feed] = after
	return touched
}
