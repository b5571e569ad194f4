package search

import (
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// Kind is a sort of text. The numbers are stored format.
type Kind uint8

// The kinds, those of messages in the order in which a session's hit is chosen.
const (
	Prompt Kind = iota
	Reply
	ToolInput
	ToolOutput
	Title
)

// KindNames has the name of each Kind.
var KindNames = [...]string{"prompt", "reply", "tool_input", "tool_output", "title"}

// Kinds is a set.
type Kinds uint8

// AnyKind holds them all.
const AnyKind Kinds = 1<<len(KindNames) - 1

// Set returns the set of k alone.
func (k Kind) Set() Kinds { return 1 << k }

// Has reports whether k is in s.
func (s Kinds) Has(k Kind) bool { return s&k.Set() != 0 }

// KindOf returns the sort of text that a sort of message has. All else that an agent shows, such as
// its thinking or an error, counts as a reply.
func KindOf(message session.Kind) Kind {
	switch message {
	case session.Prompt, session.Brief:
		return Prompt
	case session.Call:
		return ToolInput
	case session.Result:
		return ToolOutput
	default:
		return Reply
	}
}

// TextOf returns the text of m as a reader sees it.
func TextOf(m *session.Message) string {
	switch {
	case m.Kind.Hidden():
		return ""
	case m.Input == "":
		return session.Uncoloured(m.Text)
	case session.ValidJSON(m.Input):
		return session.Uncoloured(values(m.Input))
	default:
		return session.Uncoloured(m.Input)
	}
}

// values returns the strings and numbers of a JSON text, one to a line, less its keys.
func values(json string) string {
	var out strings.Builder
	for {
		at := strings.IndexAny(json, `"0123456789`)
		if at < 0 {
			return out.String()
		}
		value := gjson.Parse(json[at:])
		json = strings.TrimLeft(json[at+len(value.Raw):], " \t\r\n")
		if !strings.HasPrefix(json, ":") {
			out.WriteString(value.String())
			out.WriteByte('\n')
		}
	}
}
