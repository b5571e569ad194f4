package ingest

import (
	"slices"
	"strings"
	"sync"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// quoteFrom is the length from which a tool's output is not stored beside its original.
const quoteFrom = 1 << 10

// quote gives the long results among messages, which were made of r, their offsets in an
// original. It stops at one that the parser did not take as it stands.
func quote(messages []session.Message, r record, original int) {
	var start, end int
	for i := range messages {
		m := &messages[i]
		for m.Kind == session.Result && len(m.Text) >= quoteFrom && m.Quote == nil {
			start, end = nextString(r.text, end)
			if start < 0 {
				return
			}
			if raw := r.text[start:end]; len(raw) > len(m.Text) && spells(raw, m.Text) {
				m.Quote = &session.Quote{Original: original, Offset: r.offset + int64(start), Length: len(raw), Sum: session.QuoteSum(raw)}
			}
		}
	}
}

// nextString returns where the first string from an offset in valid JSON begins and ends, or -1.
func nextString(text string, from int) (start, end int) {
	i := strings.IndexByte(text[from:], '"')
	if i < 0 {
		return -1, -1
	}
	return from + i, agent.LeapString(text, from+i)
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// spells reports whether a valid JSON string stands for text.
func spells(raw, text string) bool {
	room, _ := scratch.Get().(*[]byte)
	defer scratch.Put(room)
	*room = slices.Grow((*room)[:0], len(raw))[:len(raw)]
	return string(agent.Unescape(*room, raw[1:len(raw)-1])) == text
}
