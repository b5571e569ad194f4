package agent

import (
	"fmt"

	"whowaits/internal/session"
)

// MaxItems is how many items the arrays of one record may have together. Each may become
// a message, which takes far more memory than the few bytes that spell it.
const MaxItems = 200_000

// CrowdedNotice stands where a Crowded record is left out.
func CrowdedNotice() session.Message {
	return session.Message{Kind: session.Notice, Text: fmt.Sprintf("A record of over %d list items was left out here", MaxItems)}
}

// Crowded reports whether valid JSON has more than MaxItems. An empty array counts as one.
func Crowded(text string) bool {
	if len(text) < 2*MaxItems {
		return false
	}
	var open []byte
	items, inString := 0, false
	for i := 0; i < len(text) && items <= MaxItems; i++ {
		switch c := text[i]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			i++
		case inString:
		case c == '[':
			open, items = append(open, c), items+1
		case c == '{':
			open = append(open, c)
		case len(open) == 0:
		case c == ']' || c == '}':
			open = open[:len(open)-1]
		case c == ',' && open[len(open)-1] == '[':
			items++
		}
	}
	return items > MaxItems
}
