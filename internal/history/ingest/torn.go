package ingest

import (
	"encoding/json"
	"slices"
	"strings"

	"whowaits/internal/agent"
)

// untear takes apart a line that is not one JSON object. An agent that was killed, or whose
// file was cut, leaves a torn record and goes on with no line break. So whole records may
// stand at either end, and what lies between them is corrupt.
func (l *log) untear(line record) []record {
	var first, last []record
	for {
		end := objectEnd(line.text)
		if end < 0 {
			break
		}
		whole := line.slice(0, end)
		whole.kind = wholeRecord
		first, line = append(first, whole), line.slice(end, len(line.text))
	}
	for {
		start := objectStart(line.text)
		if start < 0 {
			break
		}
		whole, before := line.slice(start, len(line.text)), line.slice(0, start)
		// Where a value may stand, it may be only the end of the torn record.
		if strings.LastIndexAny(before.text, ":,[") == len(before.text)-1 && !l.isDated(whole.text) {
			break
		}
		whole.kind = wholeRecord
		last, line = append(last, whole), before
	}
	if line.text != "" {
		first = append(first, line)
	}
	slices.Reverse(last)
	return append(first, last...)
}

func (l *log) isDated(text string) bool {
	_, at := l.keyOf(text)
	return at != 0
}

// objectEnd returns the length of the JSON object that text begins with, or -1.
func objectEnd(text string) int {
	var object json.RawMessage
	if !strings.HasPrefix(text, "{") || json.NewDecoder(strings.NewReader(text)).Decode(&object) != nil || !agent.ValidObject(text[:len(object)]) {
		return -1
	}
	return len(object)
}

// objectStart returns where the JSON object begins that text ends with, or -1.
func objectStart(text string) int {
	if !strings.HasSuffix(text, "}") {
		return -1
	}
	depth, quoted := 0, false
	for i := len(text) - 1; i >= 0; i-- {
		switch c := text[i]; {
		case c == '"' && !isEscaped(text, i):
			quoted = !quoted
		case quoted:
		case c == '}':
			depth++
		case c == '{':
			depth--
			if depth > 0 {
				continue
			}
			if agent.ValidObject(text[i:]) {
				return i
			}
			return -1
		}
	}
	return -1
}

// isEscaped reports whether an odd number of backslashes comes before an offset in text.
func isEscaped(text string, at int) bool {
	before := at
	for before > 0 && text[before-1] == '\\' {
		before--
	}
	return (at-before)%2 == 1
}
