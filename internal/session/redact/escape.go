package redact

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// escapeDepth is how many layers of JSON strings are looked through, as in a tool's
// input that holds a command that holds a request's body.
const escapeDepth = 3

// escapeAt returns the ASCII character that a JSON escape at an index stands for, and
// the length of the escape: zero if there is none.
func escapeAt(s string, at int) (c byte, length int) {
	if s[at] != '\\' {
		return 0, 0
	}
	if i := strings.IndexByte(`nrt"\/`, byteAt(s, at+1)); i >= 0 {
		return "\n\r\t\"\\/"[i], 2
	}
	if strings.HasPrefix(s[at:], `\u00`) && at+6 <= len(s) {
		if code, err := strconv.ParseUint(s[at+4:at+6], 16, 8); err == nil && code < utf8.RuneSelf {
			return byte(code), 6
		}
	}
	return 0, 0
}

func isEscape(s string, at int) bool {
	_, length := escapeAt(s, at)
	return length > 0
}

func hasEscape(s string) bool {
	for at := strings.IndexByte(s, '\\'); at >= 0; at = strings.IndexByte(s, '\\') {
		if isEscape(s, at) {
			return true
		}
		s = s[at+1:]
	}
	return false
}

// unescape takes one layer of escapes off s. A quote that was not escaped becomes a
// line break, so that a value ends with the string that it is in.
func unescape(s string) string {
	out := make([]byte, 0, len(s))
	for at := 0; at < len(s); {
		c, length := escapeAt(s, at)
		if length == 0 {
			c, length = s[at], 1
			if c == '"' {
				c = '\n'
			}
		}
		out = append(out, c)
		at += length
	}
	return string(out)
}

// escapedSpans changes spans of unescape(s) into spans of s.
func escapedSpans(s string, spans []span) []span {
	bounds := make([]*int, 0, 2*len(spans))
	for i := range spans {
		bounds = append(bounds, &spans[i].start, &spans[i].end)
	}
	slices.SortFunc(bounds, func(a, b *int) int { return *a - *b })
	at, plain := 0, 0
	for _, bound := range bounds {
		for ; plain < *bound; plain++ {
			_, length := escapeAt(s, at)
			at += max(length, 1)
		}
		*bound = at
	}
	return spans
}
