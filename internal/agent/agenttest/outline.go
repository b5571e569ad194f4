package agenttest

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/fxamacker/cbor/v2"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// Parse gives each valid line to a new parser that has the state of the one
// before, as the index does across restarts, and returns all that they add.
func Parse(t testing.TB, log agent.Log, path, id string, lines ...string) *session.Batch {
	t.Helper()
	var b session.Batch
	var state []byte
	for line := range strings.Lines(strings.Join(lines, "")) {
		if !agent.ValidObject(line) {
			continue
		}
		parser := log.NewParser(path, id)
		if state != nil {
			Must(t, cbor.Unmarshal(state, parser))
		}
		parser.Parse(line, &b)
		var err error
		state, err = cbor.Marshal(parser)
		Must(t, err)
	}
	return &b
}

// Outline puts each message but usage on a line, such as "prompt: hello",
// "call Bash: ls", "failed: no such file" or "end rate_limited for 1m0s".
func Outline(messages []session.Message) []string {
	lines := []string{}
	for _, m := range messages {
		line := fmt.Sprintf("%s: %s", m.Kind, m.Text)
		switch {
		case m.Kind == session.Usage:
			continue
		case m.Kind == session.TurnStart:
			line = "start"
		case m.Kind == session.TurnEnd:
			line = "end " + string(m.Outcome)
			if m.ResetAt != 0 {
				line += " for " + m.ResetAt.Sub(m.At).Round(time.Second).String()
			}
		case m.Purpose == session.Asking || m.Purpose == session.AskingAside:
			line = fmt.Sprintf("ask: %s %v", m.Text, m.Options)
		case m.Purpose == session.Delegating:
			line = "delegate: " + m.Text
		case m.Kind == session.Call:
			line = "call " + session.Summarize(&m)
		case m.Failed:
			line = "failed: " + m.Text
		}
		lines = append(lines, line)
	}
	return lines
}

// Tally sums messages.
func Tally(messages []session.Message) (sum session.Tally) {
	for i := range messages {
		sum.Count(&messages[i])
	}
	return sum
}

// CheckSound fails the test unless messages keep the promises that every reader
// makes, whatever it was given.
func CheckSound(t testing.TB, messages []session.Message) {
	t.Helper()
	running := false
	for _, m := range messages {
		if text := m.Text + m.Input + m.Tool + m.CallID; !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			t.Errorf("text that a database would refuse: %q", text)
		}
		if m.At < 0 || m.ResetAt != 0 && m.ResetAt <= m.At || m.Tokens != nil && m.Tokens.Max(session.Tokens{}) != *m.Tokens {
			t.Errorf("an impossible time or count: %+v", m)
		}
		if m.Kind == session.TurnEnd && (!running || m.Outcome == "") {
			t.Errorf("an end with no turn or no outcome: %+v", m)
		}
		running = m.Kind == session.TurnStart || running && m.Kind != session.TurnEnd
	}
}
