package live

import (
	"cmp"
	"slices"

	"whowaits/internal/session"
)

// A Herdr pane is a source of the session that runs in it. Herdr may name that
// session, or the session's process may name the pane. Until one does, the pane
// is a session of its own: a placeholder.

// notePaneLocked returns o under the session that its pane was linked to, unless
// Herdr has since named another, or the pane has another agent.
func (h *Hub) notePaneLocked(key observationKey, o session.Observation) session.Observation {
	last, known := h.panes[key]
	h.panes[key] = o
	if e := h.entries[h.feeds[key.feed][key.holder]]; known && e != nil && !e.placeholder &&
		o.Client == last.Client && (o.Placeholder || o.SessionID == last.SessionID) {
		o.SessionID, o.Placeholder = e.id, false
	}
	return o
}

// linkLocked moves each pane to the session whose process runs in it, and returns
// the entries that this touches.
func (h *Hub) linkLocked() (touched []*entry) {
	if len(h.panes) == 0 {
		return nil
	}
	inPanes := h.processesInPanesLocked()
	for key, pane := range h.panes {
		from := h.entries[h.feeds[key.feed][key.holder]]
		there := inPanes[terminalKey{pane.Terminal, pane.Client}]
		if len(there) == 0 || slices.ContainsFunc(there, func(o session.Observation) bool { return o.SessionID == from.id }) {
			continue
		}
		// An agent that another one started inherits its pane, and is the younger.
		to := h.entries[slices.MinFunc(there, func(a, b session.Observation) int {
			return cmp.Or(cmp.Compare(a.HeldSince, b.HeldSince), cmp.Compare(b.At, a.At), cmp.Compare(a.SessionID, b.SessionID))
		}).SessionID]
		o := from.observations[key]
		o.SessionID, o.Placeholder = to.id, false
		delete(from.observations, key)
		to.observations[key], h.feeds[key.feed][key.holder] = o, to.id
		if from.placeholder {
			h.mergePlaceholderLocked(from, to)
		}
		touched = append(touched, from, to)
	}
	return touched
}

// terminalKey is one kind of agent in one terminal.
type terminalKey struct {
	terminal session.Terminal
	client   string
}

func (h *Hub) processesInPanesLocked() map[terminalKey][]session.Observation {
	inPanes := map[terminalKey][]session.Observation{}
	for _, e := range h.entries {
		for _, o := range e.observations {
			if o.Source != session.SourceHerdr && o.Terminal.Kind == session.Herdr && e.topLevel() {
				at := terminalKey{o.Terminal, o.Client}
				inPanes[at] = append(inPanes[at], o)
			}
		}
	}
	return inPanes
}

// mergePlaceholderLocked hands a placeholder's past to the real session, and ends it with
// no entry, since nothing has gone.
func (h *Hub) mergePlaceholderLocked(placeholder, to *entry) {
	if !placeholder.connected {
		return
	}
	now := session.Now()
	merge := session.Merge{Placeholder: placeholder.id, SessionID: to.id, Overlap: now + 1, At: now}
	switch {
	case to.span.status != "":
		merge.Overlap = to.connectedAt
	case len(h.awaited) > 0 && to.Floor != 0:
		// Herdr merely reported first, and the session is rebuilt from its own past.
	default:
		watermark := max(to.Watermark, placeholder.Watermark)
		to.state, to.span, to.newest, to.rebuiltAt = placeholder.state, placeholder.span, placeholder.newest, placeholder.rebuiltAt
		to.Watermark, to.connected, to.connectedAt, to.endedAt = watermark, true, placeholder.connectedAt, 0
	}
	for i, entry := range slices.Backward(h.ring) {
		if entry.SessionID != placeholder.id {
			continue
		}
		if entry.To == session.Gone {
			break
		}
		if entry.At >= merge.Overlap {
			h.ring = slices.Delete(h.ring, i, i+1)
		} else {
			entry.SessionID = to.id
		}
	}
	placeholder.state, placeholder.span, placeholder.newest, placeholder.connected = state{}, span{}, nil, false
	delete(h.toSave, placeholder)
	h.toMerge = append(h.toMerge, merge)
	h.bumpLocked()
	h.unsaved.Raise()
}
