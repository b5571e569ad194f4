package session

import (
	"slices"
	"strings"
)

// Halted is the Purpose of our own notice that we ended a turn, and not the user.
const Halted Purpose = "halted"

// OnlyOurs reports whether m is one of our own notices, which no transcript takes the place of.
func (m *Message) OnlyOurs() bool { return m.Link != nil || m.Purpose == Halted }

// ClearedLinks returns the notices that join two sessions: the last of the one that was cleared, and the first of the next.
func ClearedLinks(from, to string, at Time) (onward, back Message) {
	return Message{Kind: Notice, At: at, Text: "The conversation was cleared, and goes on in a new session", Link: &Link{SessionID: to}},
		Message{Kind: Notice, At: at, Text: "This session began when an earlier one was cleared", Link: &Link{SessionID: from}}
}

// IsHalt reports whether m is our notice that we ended a turn.
func IsHalt(m Message) bool { return m.Purpose == Halted }

// WithoutBlame puts our notice, in each turn that we halted, in the place of the agent's notice
// of an interruption. An agent cannot tell our stop from the user's, and blames the user.
func WithoutBlame(messages []Message) (kept []Message) {
	if !slices.ContainsFunc(messages, IsHalt) {
		return messages
	}
	blames := func(m Message) bool {
		return m.Kind == Notice && !IsHalt(m) && strings.HasPrefix(m.Text, "Interrupted")
	}
	for len(messages) > 0 {
		n := 1 + slices.IndexFunc(messages[1:], func(m Message) bool { return m.Kind == Prompt })
		if n == 0 {
			n = len(messages)
		}
		turn := slices.Clone(messages[:n])
		if ours, theirs := slices.IndexFunc(turn, IsHalt), slices.IndexFunc(turn, blames); ours >= 0 && theirs >= 0 {
			turn[ours], turn[theirs] = turn[theirs], turn[ours]
			turn = slices.DeleteFunc(turn, blames)
		}
		kept, messages = append(kept, turn...), messages[n:]
	}
	return kept
}
