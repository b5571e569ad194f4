package export

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// writeJSON writes one object, with a line for each message.
func (d *Document) writeJSON(out *output) error {
	children := []any{}
	for i := range slices.Backward(d.Subagents) {
		if s := &d.Subagents[i].Session; s.ParentID == d.Session.ID {
			children = append(children, d.SessionJSON(s))
		}
	}
	if err := putJSON(out, `{"redacted":`+strconv.FormatBool(d.redacted)+",\n\"session\":", d.SessionJSON(&d.Session)); err != nil {
		return err
	}
	if err := putJSON(out, ",\n\"subagents\":", children); err != nil {
		return err
	}
	if err := d.putMessages(out, &d.Conversation); err != nil {
		return err
	}
	out.put(",\n\"subagent_conversations\":[")
	separator := "\n"
	for i := range d.Subagents {
		if err := putJSON(out, separator+`{"session":`, d.SessionJSON(&d.Subagents[i].Session)); err != nil {
			return err
		}
		if err := d.putMessages(out, &d.Subagents[i]); err != nil {
			return err
		}
		out.put("}")
		separator = ",\n"
	}
	out.put("]}\n")
	return nil
}

func (d *Document) putMessages(out *output, c *Conversation) error {
	out.put(",\n\"messages\":[")
	separator := "\n"
	for m, err := range c.Messages {
		if err != nil {
			return err
		}
		if err := putJSON(out, separator, d.MessageJSON(&c.Session, &m)); err != nil {
			return err
		}
		separator = ",\n"
	}
	out.put("\n]")
	return nil
}

// putJSON also escapes the control characters that JSON allows and terminals obey.
func putJSON(out *output, before string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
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
	return out.err
}
