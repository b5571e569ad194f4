package live

import (
	"cmp"

	"whowaits/internal/session"
)

// Glimpsed takes sessions that were read from their transcripts alone, while the store was
// slow or away. Of those it takes the latest turn, and the details that it lacks.
func (h *Hub) Glimpsed(records []session.Record) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range records {
		if e := h.entries[r.ID]; e != nil {
			if isBehind(&r.Turn, &e.record.Turn) {
				continue
			}
			known := e.record
			known.ID, known.Turn, known.LastTool = r.ID, r.Turn, r.LastTool
			known.FirstPrompt, known.StartedAt = cmp.Or(known.FirstPrompt, r.FirstPrompt), cmp.Or(known.StartedAt, r.StartedAt)
			known.Merge(r.Details)
			r, e.glimpsed = known, true
		}
		h.takeLocked(&r)
	}
	h.publishLocked()
}

// isBehind reports whether a reading of a transcript shows an earlier state than another does.
func isBehind(a, b *session.Turn) bool {
	return cmp.Or(cmp.Compare(a.Started, b.Started), cmp.Compare(a.Ended, b.Ended), cmp.Compare(a.Resumed, b.Resumed)) < 0
}

// Held returns what the hub has been told of a session's record, which may be nothing.
func (h *Hub) Held(id string) (record session.Record) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if e := h.entries[id]; e != nil {
		record = e.record
	}
	return record
}
