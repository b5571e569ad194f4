package mcpproxy

import "unicode/utf8"

// What a scanner keeps of one message, in bytes.
const (
	// A string is cut at the first space past softString, which leaves no stump
	// of a secret for redaction to miss, and at twice that in any case.
	softString = 16 << 10
	// Past softMessage, containers below the envelope lose their further members.
	softMessage = 256 << 10
	maxMessage  = 1 << 20

	envelopeDepth = 2 // a message, and its params or result
	maxDepth      = 64
)

// scanner finds the JSON-RPC messages in a stream of lines, those of a batch one by
// one. It abridges each as it passes, since the id of a huge result may come last.
// Given valid JSON it emits valid JSON.
type scanner struct {
	// emit takes a message and the number of characters left out of it.
	emit func(message string, omitted int)

	kept    []byte
	omitted int
	junk    bool // the rest of the line is of no use
	batch   bool
	depth   int
	skipTo  int // unless zero, the depth of the container whose rest is left out

	inString bool
	cut      bool // the rest of the string is left out
	length   int
	escaped  bool // the last byte began an escape
	hex      int  // the digits that a \u escape still lacks
}

func (s *scanner) scan(p []byte) {
	for _, c := range p {
		switch {
		case s.cut && c > '"' && c != '\\' && !s.escaped && s.hex == 0: // the bulk of a huge message
			if utf8.RuneStart(c) {
				s.omitted++
			}
		case c == '\n':
			*s = scanner{emit: s.emit, kept: s.kept[:0]}
		case s.junk:
		case s.inString:
			s.quoted(c)
		case s.depth > 0:
			s.bare(c)
		case c == '{':
			s.kept, s.omitted = s.kept[:0], 0
			s.bare(c)
		case c == '[' && !s.batch:
			s.batch = true
		default:
			s.junk = c != ' ' && c != '\t' && c != '\r' && (c != ',' || !s.batch)
		}
	}
}

func (s *scanner) bare(c byte) {
	closes := c == '}' || c == ']'
	if closes && s.skipTo == s.depth {
		s.skipTo = 0
	} else if c == ',' && s.skipTo == 0 && s.depth > envelopeDepth && len(s.kept) > softMessage {
		s.skipTo = s.depth
	}
	s.take(c)
	switch {
	case c == '"':
		s.inString, s.length = true, 0
	case c == '{' || c == '[':
		s.depth++
		if s.depth == maxDepth && s.skipTo == 0 {
			s.skipTo = s.depth
		}
	case closes:
		s.depth--
		if s.depth == 0 && !s.junk {
			s.emit(string(s.kept), s.omitted)
		}
	}
}

func (s *scanner) quoted(c byte) {
	s.length++
	switch {
	case s.escaped:
		s.escaped = false
		if c == 'u' {
			s.hex = 4
		}
	case s.hex > 0:
		s.hex--
	case c == '"':
		s.inString, s.cut = false, false
	default:
		s.escaped = c == '\\'
		s.cut = s.cut || s.length > softString && (c == ' ' || s.length > 2*softString && utf8.RuneStart(c))
	}
	s.take(c)
}

func (s *scanner) take(c byte) {
	if !s.cut && s.skipTo == 0 {
		s.kept = append(s.kept, c)
		s.junk = len(s.kept) > maxMessage
	} else if utf8.RuneStart(c) {
		s.omitted++
	}
}
