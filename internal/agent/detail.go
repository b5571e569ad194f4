package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// Detail returns all that a call would do: the other fields of its input and then its command, plan or
// diff, or else its input, indented. It omits only a command's description. The action may be nil.
func Detail(a *session.Action, input string) string {
	if a == nil || len(a.Fields) == 0 && len(a.Edits) == 0 {
		return indent(input)
	}
	var object gjson.Result
	if HasPrefix(input, "{") {
		object = gjson.Parse(input)
	} else if len(a.Fields) == 0 && input != "" {
		return input
	}
	switch command := object.Get("command"); {
	case command.Type == gjson.String && slices.Contains(a.Fields, "command"):
		return OtherFields(object, "command", "description") + command.Str
	case a.Command != "":
		return OtherFields(object, slices.Concat(a.Fields, []string{"description"})...) + a.Command
	default:
		return OtherFields(object, a.Fields...) + a.Plan + unified(a.Edits)
	}
}

// unified returns edits as a unified diff, with line numbers only where they are known.
func unified(edits []session.FileEdit) string {
	var out strings.Builder
	for _, e := range edits {
		fmt.Fprintf(&out, "--- %s\n+++ %[1]s\n", e.Path)
		if e.Note != "" && e.Note != writtenWhole {
			fmt.Fprintf(&out, "@@ %s @@\n", e.Note)
		}
		for _, h := range e.Hunks {
			header := "@@"
			if e.Note == writtenWhole {
				header = "@@ the whole file @@"
			} else if h.Old > 0 {
				count := func(mark string) int { return strings.Count("\n"+h.Lines, "\n"+mark) }
				header = fmt.Sprintf("@@ -%d,%d +%d,%d @@", h.Old, count(" ")+count("-"), h.New, count(" ")+count("+"))
			}
			if h.Options != "" {
				out.WriteString(h.Options + "\n\n")
			}
			out.WriteString(strings.TrimSpace(header+" "+h.Heading) + "\n" + h.Lines)
		}
	}
	return out.String()
}

func indent(input string) string {
	var indented bytes.Buffer
	if !worthIndenting(input) || json.Indent(&indented, []byte(input), "", "  ") != nil {
		return input
	}
	return indented.String()
}

// worthIndenting reports whether JSON is small and shallow. Indentation grows with the
// square of the depth.
func worthIndenting(text string) bool {
	const longest, deepest = 1 << 20, 24
	return len(text) <= longest && session.Nesting(text) <= deepest
}

// OtherFields returns a line for each member of an object but those named, and then an
// empty line. It goes first in a detail, where a long text cannot push it out of sight.
func OtherFields(object gjson.Result, shown ...string) string {
	var lines strings.Builder
	for key, value := range object.ForEach {
		if !slices.Contains(shown, key.Str) {
			fmt.Fprintf(&lines, "%s: %s\n", key.Str, value.Raw)
		}
	}
	if lines.Len() > 0 {
		lines.WriteByte('\n')
	}
	return lines.String()
}
