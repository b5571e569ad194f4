package host

import (
	"encoding/json"
	"slices"
)

// maxHistoryBytes bounds what a load returns. entryBytes stands for an event's envelope.
const (
	maxHistoryBytes = 4 << 20
	entryBytes      = 200
)

// history is the end of a session's conversation, with each run of chunks as one event.
type history struct {
	entries []entry
	bytes   int
	partial bool // there is more before it
}

type entry struct {
	*Event // of a run, the first
	lastID int64
	voice  string
	text   []byte // of the whole run; only ever appended to
}

func (e *entry) size() int { return entryBytes + len(e.Data) + len(e.text) }

func (h *history) add(e *Event, voice, text string) {
	if n := len(h.entries); voice != "" && n > 0 && h.entries[n-1].voice == voice && h.entries[n-1].PromptID == e.PromptID {
		last := &h.entries[n-1]
		last.text, last.lastID = append(last.text, text...), e.ID
		h.bytes += len(text)
	} else {
		h.entries = append(h.entries, entry{e, e.ID, voice, []byte(text)})
		h.bytes += h.entries[n].size()
	}
	for h.bytes > maxHistoryBytes {
		h.bytes -= h.entries[0].size()
		h.entries[0], h.entries, h.partial = entry{}, h.entries[1:], true
	}
}

// Replay is a session's conversation at one moment.
type Replay struct {
	entries []entry
	partial bool
	running string // the prompt whose turn is unfinished
}

func (s *hosted) replayLocked() Replay {
	r := Replay{entries: slices.Clone(s.history.entries), partial: s.history.partial}
	if s.running != nil && !s.running.ended {
		r.running = s.running.ID
	}
	return r
}

// Events returns those of the finished turns, no more than the newest limit unless
// that is zero, and those of the unfinished one. more says that older ones are left out.
func (r Replay) Events(limit int) (finished, unfinished []*Event, more bool) {
	split := slices.IndexFunc(r.entries, func(e entry) bool { return r.running != "" && e.PromptID == r.running && e.Type == "session_update" })
	if split < 0 {
		split = len(r.entries)
	}
	start := 0
	if limit > 0 {
		start = max(split-limit, 0)
	}
	return merge(r.entries[start:split]), merge(r.entries[split:]), r.partial || start > 0
}

func merge(entries []entry) []*Event {
	events := make([]*Event, len(entries))
	for i, e := range entries {
		events[i] = e.Event
		var data struct {
			SessionID string                     `json:"sessionId"`
			Update    map[string]json.RawMessage `json:"update"`
		}
		if e.lastID != e.ID && json.Unmarshal(e.Data, &data) == nil {
			data.Update["content"] = encode(fields{"type": "text", "text": string(e.text)})
			whole := *e.Event
			whole.ID, whole.Data = e.lastID, encode(data)
			events[i] = &whole
		}
	}
	return events
}
