package agent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// Tools says what each of an agent's tools does. The agents name their tools differently,
// but mostly agree on the fields. A tool that is not listed, such as an MCP server's, is
// taken for a question or an edit if its input has that form.
type Tools map[string]session.ActionKind

// ToolsOf takes the names of the tools of each kind, with spaces between them.
func ToolsOf(names map[session.ActionKind]string) Tools {
	t := Tools{}
	for kind, list := range names {
		for name := range strings.FieldsSeq(list) {
			t[name] = kind
		}
	}
	return t
}

// subjects are the input fields that say what a tool call is about, best first.
var subjects = []string{
	"command", "cmd", "pattern", "file_path", "filePath", "notebook_path", "absolute_path", "path", "dir_path",
	"url", "query", "description", "skill", "message", "prompt", "plan",
}

// Call makes the message for a tool call, with its Action.
func (t Tools) Call(id, tool, input string) session.Message {
	m := session.Message{Kind: session.Call, CallID: id, Tool: tool, Input: input}
	kind, in := t[tool], fieldsOf(input)
	if first := in.get("questions").Get("0"); first.Get("question").Str != "" {
		kind, m.Purpose, m.Text = session.ActionQuestion, session.Asking, first.Get("question").Str
		for _, label := range first.Get("options.#.label").ForEach {
			m.Options = append(m.Options, label.Str)
		}
	} else {
		m.Text = strings.Join(words(in.get(subjects...).Result), " ")
	}
	if kind == session.ActionSubagent {
		m.Purpose = session.Delegating
	}
	m.Text, m.Action = session.Cut(m.Text, 2000), actionOf(kind, tool, in)
	m.Action.Tool, m.Action.Summary = tool, cmp.Or(m.Action.Summary, session.Excerpt(m.Text, session.SummaryLength))
	return m
}

// MarkPlan returns call, marked if it edits only files that match plans: where its agent keeps its own plans.
func MarkPlan(call session.Message, plans interface{ MatchString(string) bool }) session.Message {
	other := func(e session.FileEdit) bool {
		return !strings.HasSuffix(e.Path, ".md") || !plans.MatchString("/"+strings.ReplaceAll(e.Path, `\`, "/"))
	}
	call.Action.OwnPlan = len(call.Action.Edits) > 0 && !slices.ContainsFunc(call.Action.Edits, other)
	return call
}

func actionOf(kind session.ActionKind, tool string, in fields) *session.Action {
	a := &session.Action{Kind: cmp.Or(kind, session.ActionOther)}
	switch kind {
	case session.ActionCommand:
		if command := in.get("command", "cmd"); command.isText() || command.IsArray() {
			return commandAction(command)
		}
	case session.ActionPlan:
		if plan := in.get("plan"); plan.isText() {
			a.Plan, a.Fields = plan.Str, []string{plan.name}
		}
	case session.ActionTodo:
		return todoAction(in)
	case session.ActionEdit, "":
		if edit := editAction(strings.ToLower(tool), in); edit != nil {
			return edit
		}
		if patch := commandAction(in.get("command", "cmd")); patch.Kind == session.ActionEdit {
			return patch
		}
	}
	if path := in.get(pathFields...); path.Str != "" && (kind == session.ActionRead || kind == session.ActionEdit) {
		a.Paths = []string{path.Str}
	}
	return a
}

// commandAction reads a command line, or a list of its words. One that applies a patch is an edit.
func commandAction(command field) *session.Action {
	a := &session.Action{Kind: session.ActionCommand, Command: command.Str}
	if command.IsArray() {
		a.Command = shellquote.Join(words(command.Result)...)
	}
	if edits, around := readPatch(strings.Join(words(command.Result), "\n")); len(edits) > 0 && strings.Contains(around, "apply_patch") {
		line := a.Command
		a = session.EditAction(edits...)
		if !onlyPatch.MatchString(around) {
			a.Command = line
		}
	}
	a.Fields = []string{command.name}
	return a
}

// The names that tools give to the parts of an edit.
var (
	pathFields   = []string{"file_path", "filePath", "notebook_path", "absolute_path", "path"}
	beforeFields = []string{"old_string", "oldString", "old_str", "oldText"}
	afterFields  = []string{"new_string", "newString", "new_str", "newText"}
)

// editAction reads a patch, a replacement, a list of those, or a whole file. It returns nil for anything else.
func editAction(tool string, in fields) *session.Action {
	made := func(edits []session.FileEdit, from ...string) *session.Action {
		a := session.EditAction(edits...)
		if a != nil {
			a.Fields = from
		}
		return a
	}
	path := in.get(pathFields...)
	if !path.isText() {
		patch := in.get("input", "patchText", "patch", "command")
		if !strings.HasSuffix(tool, "patch") {
			return nil
		}
		edits, around := readPatch(patch.Str)
		if !Blank(around) {
			return made(edits)
		}
		return made(edits, patch.name)
	}
	edit := []session.FileEdit{{Path: path.Str}}
	if before, after := in.get(beforeFields...), in.get(afterFields...); before.isText() && after.isText() {
		edit[0].Hunks = []session.Hunk{replacement(before.Str, after.Str)}
		return made(edit, path.name, before.name, after.name)
	}
	if cell := in.get("new_source"); cell.isText() {
		edit[0].Note, edit[0].Hunks = session.NoteCell, []session.Hunk{{Lines: Marked("+", cell.Str)}}
		return made(edit, path.name, cell.name)
	}
	if whole := in.get("content", "file_text"); whole.isText() && (whole.name == "file_text" || strings.HasSuffix(strings.TrimSuffix(tool, "_file"), "write")) {
		edit[0] = Whole(path.Str, session.NoteWhole, whole.Str)
		return made(edit, path.name, whole.name)
	}
	for _, one := range in.get("edits").Array() {
		part := fieldsOf(one.Raw)
		before, after := part.get(beforeFields...), part.get(afterFields...)
		if !before.isText() || !after.isText() {
			return nil
		}
		hunk := replacement(before.Str, after.Str)
		hunk.Options = strings.TrimSpace(OtherFields(one, before.name, after.name))
		edit[0].Hunks = append(edit[0].Hunks, hunk)
	}
	if len(edit[0].Hunks) == 0 {
		return nil
	}
	return made(edit, path.name, "edits")
}

// field is one member of a tool's input.
type field struct {
	name string
	gjson.Result
}

func (f field) isText() bool { return f.Type == gjson.String }

type fields []field

// fieldsOf takes an input apart in one pass. One that is no JSON object is the field "input".
func fieldsOf(input string) (all fields) {
	if !HasPrefix(input, "{") {
		return fields{{"input", gjson.Result{Type: gjson.String, Str: input}}}
	}
	for key, value := range gjson.Parse(input).ForEach {
		all = append(all, field{key.Str, value})
	}
	return all
}

// get returns the field with the first of names that there is, or an empty one.
func (all fields) get(names ...string) (found field) {
	for _, f := range all {
		if rank := slices.Index(names, f.name); rank >= 0 {
			names, found = names[:rank], f
		}
	}
	return found
}

// words returns a string, or the strings of a list.
func words(value gjson.Result) (all []string) {
	for _, word := range value.Array() {
		all = append(all, word.Str)
	}
	return all
}
