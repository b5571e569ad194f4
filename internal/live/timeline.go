package live

import (
	"context"
	"log/slog"
	"slices"
	"sort"
	"time"

	"whowaits/internal/session"
)

// The newest entries of the timeline are also kept in memory, oldest first.
const (
	ringSize = 1500
	ringAge  = 72 * time.Hour
)

func (h *Hub) loadRing(ctx context.Context) {
	if !h.Recording {
		return
	}
	ours := RingFilter()
	ours.Machine = h.Machine.ID
	stored, err := h.Store.Timeline(ctx, ours)
	if err != nil {
		slog.Warn("starting with an empty timeline", "error", err)
		return
	}
	for i := range slices.Backward(stored) {
		h.ring = append(h.ring, &stored[i])
	}
}

func (h *Hub) recordLocked(e *entry, entry *session.Transition) {
	entry.SessionID, entry.Machine = e.id, h.Machine
	entry.Client, entry.Title, entry.Directory = e.client(), e.title(), e.directory()
	entry.Pane, entry.Workspace = e.pane, e.reported.Workspace
	e.newest = entry
	if entry.To == session.Done {
		e.result = entry
	}
	if !h.Recording {
		return
	}
	h.ring = inserted(h.ring, entry)
	h.shedLocked()
	h.toAppend = append(h.toAppend, entry)
	h.unsaved.Raise()
}

// describeLocked adds what was asked to the entry for a wait, and the last words to
// that for a result. They may be told a moment after the status is, which is in time
// for the store.
func (h *Hub) describeLocked(e *entry, row *Row) {
	entry := e.newest
	if row.Status == session.Done {
		entry = e.result
	}
	switch {
	case entry == nil || entry.To != row.Status:
	case row.Ask != nil && entry.At == row.Since:
		entry.Detail = row.Ask.Summary
	case row.Status == session.Done && entry.At >= e.Began:
		entry.Detail = row.LastWords
	}
}

func (h *Hub) shedLocked() {
	h.ring = shed(h.ring)
	h.others.ring = shed(h.others.ring)
}

func shed(ring []*session.Transition) []*session.Transition {
	oldest := session.Surely().Add(-ringAge)
	stale := sort.Search(len(ring), func(i int) bool { return ring[i].At >= oldest })
	return slices.Delete(ring, 0, max(stale, len(ring)-ringSize))
}

// RingFilter selects as many entries as are kept in memory.
func RingFilter() session.TimelineFilter {
	return session.TimelineFilter{Limit: ringSize, Since: session.Now().Add(-ringAge)}
}

// Recorded takes other machines' entries, newest first. They have a ring of their own,
// so that they push out none of ours. With afresh set, they replace those taken so far.
func (h *Hub) Recorded(entries []session.Transition, afresh bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	o := &h.others
	if afresh {
		o.ring = nil
	}
	for _, entry := range slices.Backward(entries) {
		entry.Pane, entry.Workspace = entry.Machine.Mark(entry.Pane), entry.Machine.Mark(entry.Workspace)
		o.ring = inserted(o.ring, &entry)
	}
	h.shedLocked()
}

func inserted(ring []*session.Transition, entry *session.Transition) []*session.Transition {
	return slices.Insert(ring, sort.Search(len(ring), func(i int) bool { return ring[i].At > entry.At }), entry)
}

// Forget drops a deleted session's entries, and its unseen result.
func (h *Hub) Forget(id string) {
	h.Seen(id)
	h.mu.Lock()
	defer h.mu.Unlock()
	its := func(entry *session.Transition) bool { return entry.SessionID == id }
	h.ring = slices.DeleteFunc(h.ring, its)
	h.others.ring = slices.DeleteFunc(h.others.ring, its)
}

// Recent returns up to limit of the entries in memory that keep accepts, newest first,
// whichever machine they are from.
func (h *Hub) Recent(limit int, keep func(*session.Transition) bool) []session.Transition {
	h.mu.Lock()
	defer h.mu.Unlock()
	var entries []session.Transition
	ours, theirs := h.ring, h.others.ring
	for len(entries) != limit && len(ours)+len(theirs) > 0 {
		from := &ours
		if len(ours) == 0 || len(theirs) > 0 && theirs[len(theirs)-1].At > ours[len(ours)-1].At {
			from = &theirs
		}
		last := len(*from) - 1
		if entry := (*from)[last]; keep(entry) {
			entries = append(entries, *entry)
		}
		*from = (*from)[:last]
	}
	return entries
}
