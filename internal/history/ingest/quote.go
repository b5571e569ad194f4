package ingest

import (
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/history/originals"
	"whowaits/internal/session"
)

// quoteFrom is the length from which a tool's output is not stored beside its original.
const quoteFrom = 1 << 10

// quote gives the long results among messages, which were made of r, their places in an original.
func quote(messages []session.Message, r record, original int) {
	var wanted map[string][]*session.Message
	for i := range messages {
		if m := &messages[i]; m.Kind == session.Result && len(m.Text) >= quoteFrom {
			if wanted == nil {
				wanted = map[string][]*session.Message{}
			}
			wanted[m.Text] = append(wanted[m.Text], m)
		}
	}
	for start, end := 0, 0; len(wanted) > 0; {
		if start, end = nextString(r.text, end); start < 0 {
			return
		}
		if raw := r.text[start:end]; len(raw) > quoteFrom {
			text := gjson.Parse(raw).Str
			for _, m := range wanted[text] {
				m.Quote = &session.Quote{Original: original, Offset: r.offset + int64(start), Length: len(raw), Sum: originals.Checksum(0, []byte(raw))}
			}
			delete(wanted, text)
		}
	}
}

// nextString returns where the first string from a place in valid JSON begins and ends, or -1.
func nextString(text string, from int) (start, end int) {
	next := func(from int) int {
		if i := strings.IndexByte(text[from:], '"'); i >= 0 {
			return from + i
		}
		return -1
	}
	if start = next(from); start < 0 {
		return -1, -1
	}
	for end = next(start + 1); end >= 0; end = next(end + 1) {
		if !isEscaped(text, end) {
			return start, end + 1
		}
	}
	return -1, -1
}
