package host

import (
	"encoding/json"

	"whowaits/internal/session"
)

// maxRingBytes bounds a ring of large events, whatever their number.
const maxRingBytes = 32 << 20

// Event is one of a session's stream. It never changes.
type Event struct {
	ID         int64 // from 1 in each epoch; zero on one that only a single subscriber gets
	Type       string
	PromptID   string
	Originator string // the client that caused it
	At         session.Time
	Data       json.RawMessage
}

// ring holds a session's newest events.
type ring struct {
	events []*Event
	bytes  int
	lastID int64
}

// add numbers e, and drops what no longer fits. The newest event always stays.
func (r *ring) add(e *Event, limit int) {
	r.lastID++
	e.ID = r.lastID
	r.events, r.bytes = append(r.events, e), r.bytes+len(e.Data)
	for len(r.events) > 1 && (len(r.events) > limit || r.bytes > maxRingBytes) {
		r.bytes -= len(r.events[0].Data)
		r.events[0], r.events = nil, r.events[1:]
	}
}

// firstID returns the id of the oldest event held, or of the next if none is.
func (r *ring) firstID() int64 { return r.lastID - int64(len(r.events)) + 1 }

// event returns an event that belongs to p, which may be nil.
func (p *prompt) event(kind string, data json.RawMessage) *Event {
	if p == nil {
		return &Event{Type: kind, Data: data}
	}
	return &Event{Type: kind, Data: data, PromptID: p.ID, Originator: p.Client}
}

// emitLocked sends an event of p, which may be nil, and keeps it for later loads.
func (s *hosted) emitLocked(p *prompt, kind string, data fields) {
	s.history.add(s.publishLocked(p.event(kind, encode(data))), "", "")
}

func (s *hosted) publishLocked(e *Event) *Event {
	e.At = s.host.Now()
	s.ring.add(e, s.host.Settings.EventRing)
	for sub := range s.subscribers {
		sub.offerLocked(e)
	}
	return e
}

// encode is for values that always can be: plain ones, and JSON that has been parsed before.
func encode(v any) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}
