package agent

import (
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Nearly all the bytes of a transcript are in strings, which gjson reads one byte at a time. The
// functions here take eight. Each skip function returns the index after what begins at i, or notJSON.
const notJSON = -1

// maxDepth is as deep as session.ValidJSON goes.
const maxDepth = 10_000

// ValidObject reports whether text is one JSON object of a sane depth.
func ValidObject(text string) bool {
	start := skipSpace(text, 0)
	if byteAt(text, start) != '{' {
		return false
	}
	end := skipValue(text, start, 0)
	return end != notJSON && skipSpace(text, end) == len(text)
}

// byteAt gives zero outside text.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func skipSpace(text string, i int) int {
	for c := byteAt(text, i); c == ' ' || c == '\n' || c == '\t' || c == '\r'; c = byteAt(text, i) {
		i++
	}
	return i
}

func skipValue(text string, i, depth int) int {
	switch byteAt(text, i) {
	case '"':
		return skipString(text, i)
	case '{', '[':
		return skipMembers(text, i, depth, nil)
	case 't':
		return skipWord(text, i, "true")
	case 'f':
		return skipWord(text, i, "false")
	case 'n':
		return skipWord(text, i, "null")
	default:
		return skipNumber(text, i)
	}
}

// skipMembers skips an object or a list. visit, if set, gets each member's quoted name and the bounds of its value.
func skipMembers(text string, i, depth int, visit func(name string, from, to int)) int {
	closer := byte(']')
	if text[i] == '{' {
		closer = '}'
	}
	if depth >= maxDepth {
		return notJSON
	}
	i = skipSpace(text, i+1)
	if byteAt(text, i) == closer {
		return i + 1
	}
	for {
		name := ""
		if closer == '}' {
			end := skipString(text, i)
			colon := skipSpace(text, end)
			if byteAt(text, colon) != ':' {
				return notJSON
			}
			name, i = text[i:end], skipSpace(text, colon+1)
		}
		end := skipValue(text, i, depth+1)
		next := skipSpace(text, end)
		c := byteAt(text, next)
		if c != ',' && c != closer {
			return notJSON
		}
		if visit != nil {
			visit(name, i, end)
		}
		if c == closer {
			return next + 1
		}
		i = skipSpace(text, next+1)
	}
}

func skipWord(text string, i int, word string) int {
	if !strings.HasPrefix(text[i:], word) {
		return notJSON
	}
	return i + len(word)
}

func skipNumber(text string, i int) int {
	if byteAt(text, i) == '-' {
		i++
	}
	if byteAt(text, i) == '0' {
		i++
	} else {
		i = skipDigits(text, i)
	}
	if byteAt(text, i) == '.' {
		i = skipDigits(text, i+1)
	}
	if c := byteAt(text, i); c == 'e' || c == 'E' {
		if sign := byteAt(text, i+1); sign == '+' || sign == '-' {
			i++
		}
		i = skipDigits(text, i+1)
	}
	return i
}

// skipDigits wants one at least.
func skipDigits(text string, i int) int {
	end := i
	for c := byteAt(text, end); '0' <= c && c <= '9'; c = byteAt(text, end) {
		end++
	}
	if end == i {
		return notJSON
	}
	return end
}

// escaped gives the byte that a backslash and a letter stand for.
var escaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func skipString(text string, i int) int {
	if byteAt(text, i) != '"' {
		return notJSON
	}
	for i++; ; {
		i = skipPlain(text, i)
		switch c := byteAt(text, i); {
		case c == '"':
			return i + 1
		case c == '\\' && escaped[byteAt(text, i+1)] != 0:
			i += 2
		case codeUnit(text[i:]) >= 0:
			i += unitLength
		default:
			return notJSON
		}
	}
}

// skipPlain stops at a quote, a backslash, a control character or the end.
func skipPlain(text string, i int) int {
	const each = 0x0101010101010101
	for ; i+8 <= len(text); i += 8 {
		s := text[i : i+8]
		w := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		// A subtraction sets the top bit of an ASCII byte that is too small for it, and perhaps of later ones.
		if stops := ((w - each*' ') | ((w ^ each*'"') - each) | ((w ^ each*'\\') - each)) &^ w & (each * 0x80); stops != 0 {
			return i + bits.TrailingZeros64(stops)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

const unitLength = len(`\u0000`)

// codeUnit returns the value of the \u escape that text begins with, or -1.
func codeUnit(text string) rune {
	if len(text) < unitLength || text[:2] != `\u` {
		return -1
	}
	unit, err := strconv.ParseUint(text[2:unitLength], 16, 16)
	if err != nil {
		return -1
	}
	return rune(unit)
}

// unquote returns the text of a string that skipString has accepted. Half a surrogate pair becomes U+FFFD.
func unquote(quoted string) string {
	rest := quoted[1 : len(quoted)-1]
	i := strings.IndexByte(rest, '\\')
	if i < 0 {
		return rest
	}
	var text strings.Builder
	text.Grow(len(rest))
	for ; i >= 0; i = strings.IndexByte(rest, '\\') {
		text.WriteString(rest[:i])
		if c := escaped[rest[i+1]]; c != 0 {
			text.WriteByte(c)
			rest = rest[i+2:]
			continue
		}
		r := codeUnit(rest[i:])
		rest = rest[i+unitLength:]
		if utf16.IsSurrogate(r) {
			if pair := utf16.DecodeRune(r, codeUnit(rest)); pair != utf8.RuneError {
				r, rest = pair, rest[unitLength:]
			}
		}
		text.WriteRune(r)
	}
	text.WriteString(rest)
	return text.String()
}
