package agent

import "strings"

// Each skip or leap function returns the index after what begins at i, or notJSON.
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
		return skipMembers(text, i, depth)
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

// skipMembers skips an object or a list.
func skipMembers(text string, i, depth int) int {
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
		if closer == '}' {
			colon := skipSpace(text, skipString(text, i))
			if byteAt(text, colon) != ':' {
				return notJSON
			}
			i = skipSpace(text, colon+1)
		}
		next := skipSpace(text, skipValue(text, i, depth+1))
		switch byteAt(text, next) {
		case closer:
			return next + 1
		case ',':
			i = skipSpace(text, next+1)
		default:
			return notJSON
		}
	}
}

// leapValue is skipValue for text that was checked before: it only looks for the end of a string, an object or a list.
func leapValue(text string, i int) int {
	switch byteAt(text, i) {
	case '"':
		return LeapString(text, i)
	case '{', '[':
	default:
		return skipValue(text, i, 0)
	}
	for depth := 0; i >= 0 && i < len(text); {
		switch text[i] {
		case '"':
			i = LeapString(text, i)
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case '(', ')': // gjson takes these for brackets
			return notJSON
		}
		i++
		if depth == 0 {
			return i
		}
	}
	return notJSON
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
