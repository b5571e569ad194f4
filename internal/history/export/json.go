package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// writeJSON writes one object, with a line for each message.
func (d *Document) writeJSON(out *output) {
	children := []any{}
	for i := range slices.Backward(d.Subagents) {
		if s := &d.Subagents[i].Session; s.ParentID == d.Session.ID {
			children = append(children, d.SessionJSON(s))
		}
	}
	putJSON(out, `{"redacted":`+strconv.FormatBool(d.redacted)+",\n\"session\":", d.SessionJSON(&d.Session))
	putJSON(out, ",\n\"subagents\":", children)
	d.putMessages(out, &d.Conversation)
	out.put(",\n\"subagent_conversations\":[")
	separator := "\n"
	for i := range d.Subagents {
		putJSON(out, separator+`{"session":`, d.SessionJSON(&d.Subagents[i].Session))
		d.putMessages(out, &d.Subagents[i])
		out.put("}")
		separator = ",\n"
	}
	out.put("]}\n")
}

func (d *Document) putMessages(out *output, c *Conversation) {
	out.put(",\n\"messages\":[")
	separator := "\n"
	for m, err := range c.Messages {
		out.err = cmp.Or(out.err, err)
		if out.err != nil {
			return
		}
		putJSON(out, separator, d.MessageJSON(&c.Session, &m))
		separator = ",\n"
	}
	out.put("\n]")
}

// putJSON also escapes the control characters that JSON allows and terminals obey.
func putJSON(out *output, before string, value any) {
	encoded, err := json.Marshal(value)
	out.err = cmp.Or(out.err, err)
	out.put(before)
	text := string(encoded)
	for {
		at := strings.IndexFunc(text, isControl)
		if at < 0 {
			break
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		out.put(text[:at], fmt.Sprintf(`\u%04x`, r))
		text = text[at+size:]
	}
	out.put(text)
}
