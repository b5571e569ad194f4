package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// plainKinds are those whose input is a few named values.
var plainKinds = []session.ActionKind{session.ActionRead, session.ActionSearch, session.ActionFetch, session.ActionSubagent}

// Detail returns all that a call would do: the other fields of its input and then its command, plan or
// diff, or else its input, indented. It omits only a command's description, and fields that change
// nothing. The action may be nil.
func Detail(a *session.Action, input string) string {
	if a != nil && (slices.Contains(plainKinds, a.Kind) || a.Todo != nil) && ValidObject(input) {
		return strings.TrimSpace(OtherFields(gjson.Parse(input)))
	}
	if a != nil && len(a.Todos) > 0 {
		return OtherFields(gjson.Parse(input), a.Fields...) + checklist(a.Todos)
	}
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

// OtherFields says in words, a line each, what the members of an object do but those named, and then
// leaves an empty line. It goes first in a detail, where a long text cannot push it out of sight.
func OtherFields(object gjson.Result, shown ...string) string {
	var lines strings.Builder
	for key, value := range object.ForEach {
		if slices.Contains(shown, key.Str) {
			continue
		}
		if line := fieldLine(key.Str, value); line != "" {
			lines.WriteString(line + "\n")
		}
	}
	if lines.Len() > 0 {
		lines.WriteByte('\n')
	}
	return lines.String()
}

// switches says what the fields do that are off unless they are set.
var switches = map[string]string{
	"replace_all": "Replaces every occurrence", "replaceAll": "Replaces every occurrence", "allow_multiple": "Replaces every occurrence",
	"run_in_background": "Runs in the background", "is_background": "Runs in the background",
	"dangerouslyDisableSandbox": "Runs outside the sandbox",
}

var fieldLabels = map[string]string{
	"workdir": "Folder", "cwd": "Folder", "directory": "Folder", "dir_path": "Folder",
	"file_path": "File", "filePath": "File", "absolute_path": "File", "url": "Address",
	"justification": "Reason", "instruction": "Reason",
}

// fieldLine returns "" only for a field that is known to change nothing about what a call may do.
func fieldLine(name string, value gjson.Result) string {
	label := cmp.Or(fieldLabels[name], session.Label(name))
	if strings.ContainsFunc(name, unicode.IsControl) {
		label = strconv.Quote(name)
	}
	switch {
	case switches[name] != "" && value.Type == gjson.True:
		return switches[name]
	case name == "sandbox_permissions" && value.Str == "require_escalated":
		return switches["dangerouslyDisableSandbox"]
	case switches[name] != "" && value.Type == gjson.False, name == "sandbox_permissions" && value.Str == "use_default",
		name == "yield_time_ms", name == "max_output_tokens":
		return ""
	case name == "timeout_ms" && value.Type == gjson.Number, name == "timeout" && value.Num >= 1000:
		return fmt.Sprintf("Time limit: %g s", value.Num/1000)
	case value.Type == gjson.True:
		return label + ": yes"
	case value.Type == gjson.False:
		return label + ": no"
	case value.Str != "":
		// Indented, a further line cannot pass for another field, or for the command.
		return label + ": " + strings.ReplaceAll(value.Str, "\n", "\n    ")
	default:
		return label + ": " + value.Raw
	}
}
