package codex

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// response reads what was sent to the model or came from it. Its messages are
// left out: they repeat the events, mixed with context that Codex injects.
func (p *parser) response(r *record) {
	item := r.payload
	switch item.Get("type").Str {
	case "function_call":
		tool := item.Get("name").Str
		if namespace := item.Get("namespace").Str; strings.HasPrefix(namespace, "mcp__") {
			tool = strings.TrimSuffix(namespace, "__") + "__" + tool
		}
		p.add(r, call(item.Get("call_id").Str, tool, item.Get("arguments").Str))
	case "custom_tool_call":
		input := item.Get("input").Str
		m := call(item.Get("call_id").Str, item.Get("name").Str, input)
		m.Text = subject(input)
		m.Action.Summary = cmp.Or(m.Action.Summary, session.Excerpt(m.Text, session.SummaryLength))
		p.add(r, m)
	case "local_shell_call":
		p.add(r, call(item.Get("call_id").Str, "shell", item.Get("action").Raw))
	case "function_call_output", "custom_tool_call_output":
		p.output(r, item.Get("call_id").Str, agent.Text(item.Get("output")))
	case "reasoning":
		if text := agent.Text(item.Get("summary")); text != "" {
			p.add(r, session.Message{Kind: session.Thinking, Text: text})
		}
	}
}

// shell is the name that Codex gives its shell in hooks, and ours for all its names.
const shell = "Bash"

var tools = agent.ToolsOf(map[session.ActionKind]string{
	session.ActionCommand:  "Bash exec_command shell_command shell",
	session.ActionEdit:     "apply_patch",
	session.ActionRead:     "view_image read_file",
	session.ActionSearch:   "grep_files list_dir web_search",
	session.ActionQuestion: "request_user_input",
	session.ActionSubagent: "spawn_agent wait_agent",
	session.ActionTodo:     "update_plan",
})

func call(id, tool, input string) session.Message {
	m := tools.Call(id, tool, input)
	if tools[tool] == session.ActionCommand {
		m.Action.Tool = shell
	}
	return m
}

// fileEdit reads one change to a file. For a whole file, Codex gives the bare content.
func fileEdit(path, kind, movedTo, text string) session.FileEdit {
	switch kind {
	case "add":
		return session.FileEdit{Path: path, Note: "new", Hunks: []session.Hunk{{New: 1, Lines: agent.Marked("+", text)}}}
	case "delete":
		return session.FileEdit{Path: path, Note: "deleted", Hunks: []session.Hunk{{Old: 1, Lines: agent.Marked("-", text)}}}
	}
	edit := session.FileEdit{Path: path}
	if movedTo != "" {
		edit.Note, text = "moved to "+movedTo, strings.TrimSuffix(text, "\n\nMoved to: "+movedTo)
	}
	edit.Hunks = agent.Hunks(text)
	return edit
}

// patched remembers where a patch was applied, for the call's output, which follows. A parser's
// state must stay small, so a long patch goes without line numbers.
func (p *parser) patched(callID string, changes gjson.Result) {
	const longest = 32 << 10
	if len(changes.Raw) > longest || !changes.IsObject() {
		return
	}
	var edits []session.FileEdit
	for path, c := range changes.ForEach {
		edits = append(edits, fileEdit(path.Str, c.Get("type").Str, c.Get("move_path").Str, cmp.Or(c.Get("unified_diff").Str, c.Get("content").Str)))
	}
	p.PatchCall, p.Patch = session.KeyOf(callID), session.EditAction(edits...)
	p.Patch.Clean()
}

var patchedFile = regexp.MustCompile(`(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$`)

// subject returns the first file that a patch touches, or else the input's start.
func subject(input string) string {
	if match := patchedFile.FindStringSubmatch(input[:min(len(input), 4096)]); match != nil {
		return match[1]
	}
	return session.Excerpt(input, session.SummaryLength)
}

// callState is what the parser remembers of a call's ending.
type callState struct {
	_         struct{} `cbor:",toarray"`
	HasResult bool
	Failed    bool
}

func (p *parser) output(r *record, id, text string) {
	var failed bool
	if strings.HasPrefix(text, `{"output":`) && agent.ValidObject(text) {
		failed = gjson.Get(text, "metadata.exit_code").Int() != 0
		text = gjson.Get(text, "output").Str
	} else {
		failed = reportsFailure(text)
	}
	state, _ := p.Calls.At(id)
	counted := state.HasResult && state.Failed
	state.HasResult, state.Failed = true, state.Failed || failed
	m := session.Message{Kind: session.Result, CallID: id, Text: text, Failed: state.Failed && !counted}
	if p.PatchCall == session.KeyOf(id) {
		m.Action, p.Patch = p.Patch, nil
	}
	p.add(r, m)
}

// itemFailed notes a failure that an event reports. It usually comes before the
// call's output, but a command that outlives its call fails afterwards.
func (p *parser) itemFailed(r *record, item gjson.Result) {
	id := item.Get("id").Str
	state, _ := p.Calls.At(id)
	if state.HasResult && !state.Failed {
		text := cmp.Or(item.Get("aggregated_output").Str, "Failed")
		p.add(r, session.Message{Kind: session.Result, CallID: id, Text: text, Failed: true})
	}
	state.Failed = true
}

// reportsFailure reads the lines that Codex puts above a tool's output. What
// follows "Output:" is the tool's own, and may say anything.
func reportsFailure(text string) bool {
	if !agent.HasPrefix(text, "Chunk ID:", "Wall time:", "Exit code:", "Process exited") {
		first, _, _ := strings.Cut(text, "\n")
		return agent.HasPrefix(first, "aborted", "apply_patch verification failed", "unsupported call:", "failed to parse function arguments") ||
			strings.HasSuffix(first, "rejected by user") || strings.Contains(first, " failed: ") && strings.Contains(first, "Rejected(")
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case line == "Output:":
			return false
		case agent.HasPrefix(line, "Process exited with code ", "Exit code: "):
			return !strings.HasSuffix(line, " 0")
		case strings.HasPrefix(line, "aborted by user"):
			return true
		}
	}
	return false
}
