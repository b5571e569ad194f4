package script

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

type tokenKind uint8

const (
	punctuation tokenKind = iota
	word                  // a name, a keyword or a number
	text                  // a string, decoded
	pattern               // a regular expression
)

type token struct {
	kind tokenKind
	text string
	end  int // of an opening bracket: the index of the token that closes it, or of the last
}

// lexer splits JavaScript into tokens. It gives a template as the sum, in brackets, of its parts.
type lexer struct {
	rest   string
	tokens []token
	open   []bracket
}

type bracket struct {
	at            int
	template, raw bool // it began with ${, in a template that may be a String.raw
}

// mostTokens bounds the memory that a script can take. Those of models have hundreds.
const mostTokens = 50_000

func tokenize(source string) []token {
	l := lexer{rest: source}
	for l.rest != "" && len(l.tokens) < mostTokens {
		l.next()
	}
	for _, b := range l.open {
		l.tokens[b.at].end = len(l.tokens) - 1
	}
	return l.tokens
}

func (l *lexer) next() {
	switch c := l.rest[0]; {
	case c <= ' ':
		l.rest = l.rest[1:]
	case strings.HasPrefix(l.rest, "//"):
		_, l.rest, _ = strings.Cut(l.rest, "\n")
	case strings.HasPrefix(l.rest, "/*"):
		_, l.rest, _ = strings.Cut(l.rest[2:], "*/")
	case c == '/' && !l.afterValue():
		l.take(pattern, patternLength(l.rest))
	case c == '"' || c == '\'':
		l.rest = l.rest[1:]
		l.quoted(c, false)
	case c == '`':
		n := len(l.tokens)
		raw := n >= 3 && l.tokens[n-3].is("String") && l.tokens[n-2].is(".") && l.tokens[n-1].is("raw")
		if raw {
			l.tokens = l.tokens[:n-3]
		}
		l.rest = l.rest[1:]
		l.begin("(", bracket{})
		l.template(raw)
	case c == '(' || c == '[' || c == '{':
		l.begin(l.rest[:1], bracket{})
		l.rest = l.rest[1:]
	case c == ')' || c == ']' || c == '}':
		closer := l.rest[:1]
		l.rest = l.rest[1:]
		if b := l.finish(closer); b.template {
			l.add(punctuation, "+")
			l.template(b.raw)
		}
	case inWord(c):
		n := 1
		for n < len(l.rest) && (inWord(l.rest[n]) || l.rest[n] == '.' && c >= '0' && c <= '9') {
			n++
		}
		l.take(word, n)
	default:
		n := 1
		switch l.rest[:min(2, len(l.rest))] {
		case "=>", "==", "&&", "||", "??", "?.", "++", "+=":
			n = 2
		}
		l.take(punctuation, n)
	}
}

func inWord(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '$' || c >= utf8.RuneSelf
}

func (t token) is(code string) bool { return t.kind <= word && t.text == code }

func (l *lexer) add(kind tokenKind, text string) {
	l.tokens = append(l.tokens, token{kind: kind, text: text})
}

func (l *lexer) take(kind tokenKind, length int) {
	l.add(kind, l.rest[:length])
	l.rest = l.rest[length:]
}

func (l *lexer) begin(opener string, b bracket) {
	b.at = len(l.tokens)
	l.open = append(l.open, b)
	l.add(punctuation, opener)
}

func (l *lexer) finish(closer string) (b bracket) {
	if n := len(l.open); n > 0 {
		b, l.open = l.open[n-1], l.open[:n-1]
		l.tokens[b.at].end = len(l.tokens)
		if b.template {
			closer = ")"
		}
		l.add(punctuation, closer)
	}
	return b
}

// afterValue reports whether a slash here would divide.
func (l *lexer) afterValue() bool {
	if len(l.tokens) == 0 {
		return false
	}
	last := l.tokens[len(l.tokens)-1]
	return last.kind != punctuation && !last.is("return") || last.is(")") || last.is("]") || last.is("++")
}

func patternLength(source string) int {
	inClass := false
	for i := 1; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass || c == '\n':
			return i + 1
		}
	}
	return len(source)
}

// template reads up to a template's end, or its next ${.
func (l *lexer) template(raw bool) {
	if goesOn := l.quoted('`', raw); goesOn {
		l.add(punctuation, "+")
		l.begin("(", bracket{template: true, raw: raw})
	} else {
		l.finish(")")
	}
}

// quoted reads the rest of a string, and reports whether it stopped at a ${.
func (l *lexer) quoted(quote byte, raw bool) (goesOn bool) {
	var out strings.Builder
	stops := string(quote) + `\`
	if quote == '`' {
		stops += "$"
	}
	for {
		at := strings.IndexAny(l.rest, stops)
		if at < 0 {
			l.take(pattern, len(l.rest)) // it never ends, so it is no value
			return false
		}
		out.WriteString(l.rest[:at])
		stop := l.rest[at]
		l.rest = l.rest[at+1:]
		switch {
		case stop == quote:
			l.add(text, out.String())
			return false
		case stop == '$' && strings.HasPrefix(l.rest, "{"):
			l.rest = l.rest[1:]
			l.add(text, out.String())
			return true
		case stop == '$' || l.rest == "":
			out.WriteByte(stop)
		case raw:
			out.WriteString(`\` + l.rest[:1])
			l.rest = l.rest[1:]
		default:
			l.rest = unescape(&out, l.rest)
		}
	}
}

// unescape decodes what follows a backslash, and returns the rest.
func unescape(out *strings.Builder, source string) string {
	if r, rest, ok := codeUnit(source); ok {
		if low, after, ok := codeUnit(strings.TrimPrefix(rest, `\`)); ok && rest[0] == '\\' && utf16.IsSurrogate(r) {
			r, rest = utf16.DecodeRune(r, low), after
		}
		out.WriteRune(r)
		return rest
	}
	if i := strings.IndexByte("ntrbfv0", source[0]); i >= 0 {
		out.WriteByte("\n\t\r\b\f\v\x00"[i])
	} else if source[0] != '\n' {
		out.WriteByte(source[0])
	}
	return source[1:]
}

// codeUnit reads xHH, uHHHH or u{H…}.
func codeUnit(source string) (r rune, rest string, ok bool) {
	var digits string
	switch end := strings.IndexByte(source[:min(len(source), 10)], '}'); {
	case strings.HasPrefix(source, "u{") && end > 0:
		digits, rest = source[2:end], source[end+1:]
	case strings.HasPrefix(source, "u") && len(source) >= 5:
		digits, rest = source[1:5], source[5:]
	case strings.HasPrefix(source, "x") && len(source) >= 3:
		digits, rest = source[1:3], source[3:]
	default:
		return 0, source, false
	}
	n, err := strconv.ParseUint(digits, 16, 21)
	return rune(n), rest, err == nil
}
