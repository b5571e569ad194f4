package live

import "whowaits/internal/session"

// Glimpsed takes sessions that were read from their transcripts alone, while the store
// was away or slow. Those are read from the start, so what is older than we know is ignored.
func (h *Hub) Glimpsed(records []session.Record) {
	var news []session.Record
	h.mu.Lock()
	for _, r := range records {
		if e := h.entries[r.ID]; e != nil {
			known := &e.record
			if r.Messages < known.Messages && r.Turn.Started <= known.Turn.Started {
				continue
			}
			r.Labels, r.HostedBy = known.Labels, known.HostedBy
		}
		news = append(news, r)
	}
	h.mu.Unlock()
	h.Stored(news, false)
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
