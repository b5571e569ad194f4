package redact

import (
	"iter"
	"regexp"
	"strings"
	"sync"
)

// reach is how many bytes a finder looks at to decide on a candidate. Only a secret is
// followed further, and is then skipped, which keeps the time linear.
const reach = 256

// pattern returns a regular expression that is compiled on its first use.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

func isLower(c byte) bool      { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool      { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool      { return '0' <= c && c <= '9' }
func isLetter(c byte) bool     { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool      { return isLetter(c) || isDigit(c) }
func isIdentifier(c byte) bool { return isAlnum(c) || c == '_' || c == '-' }
func isBase64(c byte) bool     { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func isBlank(c byte) bool      { return c == ' ' || c == '\t' }
func isSpace(c byte) bool      { return isBlank(c) || c == '\r' || c == '\n' }
func isQuote(c byte) bool      { return c == '"' || c == '\'' || c == '`' }

// byteAt returns s[i], or a newline outside s.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return '\n'
	}
	return s[i]
}

// oneOf reports whether set has c.
func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// listed reports whether word is among those of list, which spaces separate.
func listed(word, list string) bool {
	for word != "" {
		at := strings.Index(list, word)
		if at < 0 {
			break
		}
		if isSpace(byteAt(list, at-1)) && isSpace(byteAt(list, at+len(word))) {
			return true
		}
		_, list, _ = strings.Cut(list[at:], " ")
	}
	return false
}

// skip returns the first index from at on whose byte is not in a class.
func skip(s string, at int, class func(byte) bool) int {
	for at < len(s) && class(s[at]) {
		at++
	}
	return at
}

// count returns how many bytes of s are in a class.
func count(s string, class func(byte) bool) int {
	n := 0
	for i := range len(s) {
		if class(s[i]) {
			n++
		}
	}
	return n
}

// upTo returns at most the first n bytes of s.
func upTo(s string, n int) string { return s[:min(n, len(s))] }

// lineEnd returns the index of the first line break from at on, or len(s).
func lineEnd(s string, at int) int {
	return skip(s, at, func(c byte) bool { return c != '\n' && c != '\r' })
}

// lineBefore returns what is within reach of the line in front of an index.
func lineBefore(s string, at int) string {
	near := s[max(at-reach, 0):at]
	return near[strings.LastIndexByte(near, '\n')+1:]
}

// identifiers yields the start and end of each run of letters, digits, _ and -.
// The letter of an escape such as \n is no part of one.
func identifiers(s string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := 0; at < len(s); at++ {
			if !isIdentifier(s[at]) || byteAt(s, at-1) == '\\' && oneOf(s[at], "nrt") {
				continue
			}
			start := at
			for at < len(s) && isIdentifier(s[at]) {
				at++
			}
			if !yield(start, at) {
				return
			}
		}
	}
}
