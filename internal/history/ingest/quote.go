package ingest

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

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
	next := func(from int) int {
		if i := strings.IndexByte(text[from:], '"'); i >= 0 {
			return from + i
		}
		return -1
	}
	start = next(from)
	if start < 0 {
		return -1, -1
	}
	for end = next(start + 1); end >= 0; end = next(end + 1) {
		if !isEscaped(text, end) {
			return start, end + 1
		}
	}
	return -1, -1
}

// spells reports whether a valid JSON string stands for text. Unlike decoding it, that copies nothing.
func spells(raw, text string) bool {
	rest, left := raw[1:len(raw)-1], text
	for {
		i := strings.IndexByte(rest, '\\')
		if i < 0 || !strings.HasPrefix(left, rest[:i]) {
			return i < 0 && rest == left
		}
		left, rest = left[i:], rest[i+1:]
		var meant string
		length := 1
		if at := strings.IndexByte(`"\/bfnrt`, rest[0]); at >= 0 {
			meant = "\"\\/\b\f\n\r\t"[at : at+1]
		} else if code, _ := strconv.ParseUint(rest[1:5], 16, 16); utf16.IsSurrogate(rune(code)) {
			return gjson.Parse(raw).Str == text
		} else {
			meant, length = string(rune(code)), 5
		}
		if !strings.HasPrefix(left, meant) {
			return false
		}
		left, rest = left[len(meant):], rest[length:]
	}
}
