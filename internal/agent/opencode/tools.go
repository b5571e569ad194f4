package opencode

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

var tools = agent.ToolsOf(map[session.ActionKind]string{
	session.ActionCommand:  "bash shell",
	session.ActionEdit:     "edit multiedit write apply_patch patch",
	session.ActionRead:     "read",
	session.ActionSearch:   "grep glob list websearch codesearch",
	session.ActionFetch:    "webfetch",
	session.ActionPlan:     "plan_exit",
	session.ActionQuestion: "question",
	session.ActionSubagent: "task subagent",
	session.ActionTodo:     "todowrite",
})

// plans matches the files that plan mode writes.
var plans = lazyregexp.New(`/(\.|share/)opencode/plans?/[^/]+$`)

// call makes the message for a tool call. Version 2 reaches MCP tools by a script, which execute runs.
func call(id, tool, input string) session.Message {
	m := agent.MarkPlan(tools.Call(id, tool, input), plans)
	if tool == "execute" && m.Text == "" {
		m.Text = session.Cut(gjson.Get(input, "code").Str, 2000)
		m.Action.Summary = session.Excerpt(m.Text, session.SummaryLength)
	}
	return m
}

// applied returns the Action of a call's result: its edits, with the line numbers that the
// call's state has for them. said is its output. It returns nil if the state adds nothing.
func applied(tool string, state gjson.Result, said string) *session.Action {
	if tools[tool] != session.ActionEdit {
		return nil
	}
	edits, about := call("", tool, state.Get("input").String()).Action.Edits, state.Get("metadata")
	files := about.Get("files").Array()
	if diff := about.Get("filediff"); diff.IsObject() {
		files = []gjson.Result{diff}
	}
	if len(edits) == 1 && (about.Get("exists").Type == gjson.False || strings.HasPrefix(said, "Created file")) {
		edits[0].Note = session.NoteNew
	} else if len(files) != len(edits) {
		return nil
	}
	for i, file := range files[:min(len(files), len(edits))] {
		if made := agent.Applied(edits[i].Path, file.Get("patch").Str); made != nil {
			edits[i].Note, edits[i].Hunks = cmp.Or(edits[i].Note, made.Edits[0].Note), indented(made.Edits[0].Hunks, edits[i].Hunks)
		}
	}
	return session.EditAction(edits...)
}

// indented gives hunks back the indentation that all their lines share, which OpenCode
// takes off. It goes by the last line that the call asked to add.
func indented(made, asked []session.Hunk) []session.Hunk {
	short := lastAdded(made)
	indent, found := strings.CutSuffix(lastAdded(asked), short)
	if !found || short == "" || indent == "" || !agent.Blank(indent) {
		return made
	}
	for i := range made {
		var lines strings.Builder
		for line := range strings.Lines(made[i].Lines) {
			if !agent.Blank(line[1:]) {
				line = line[:1] + indent + line[1:]
			}
			lines.WriteString(line)
		}
		made[i].Lines = lines.String()
	}
	return made
}

// lastAdded returns the last line that hunks add and that is not blank.
func lastAdded(hunks []session.Hunk) (last string) {
	for _, h := range hunks {
		for line := range strings.Lines(h.Lines) {
			if line[0] == '+' && !agent.Blank(line[1:]) {
				last = strings.TrimRight(line[1:], "\r\n")
			}
		}
	}
	return last
}
