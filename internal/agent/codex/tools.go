package codex

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// response reads what was sent to the model or came from it.
func (p *parser) response(r *record) {
	item := r.payload
	switch kind := item.Get("type").Str; kind {
	case "message":
		p.message(r)
	case "agent_message":
		p.agentMessage(r)
	case "reasoning":
		if text := cmp.Or(agent.Text(item.Get("summary")), agent.Text(item.Get("content"))); text != "" {
			p.add(r, session.Message{Kind: session.Thinking, Text: text})
		}
	case "function_call", "custom_tool_call":
		p.toolCall(r)
	case "local_shell_call":
		p.startCall(r, call(cmp.Or(item.Get("call_id").Str, item.Get("id").Str), "shell", item.Get("action").Raw))
	case "tool_search_call":
		p.startCall(r, call(item.Get("call_id").Str, "tool_search", item.Get("arguments").String()))
	case "web_search_call":
		p.providerCall(r, call("", "web_search", item.Get("action").Raw), "")
	case "image_generation_call":
		p.providerCall(r, call("", "image_generation", encode(map[string]any{"prompt": item.Get("revised_prompt").Str})), "[image]")
	case "function_call_output", "custom_tool_call_output":
		var id string
		var output gjson.Result
		agent.Pick(item, "call_id", &id, "output", &output)
		p.output(r, id, output)
	case "tool_search_output":
		var names []string
		for _, name := range item.Get("tools.#.name").ForEach {
			names = append(names, name.Str)
		}
		p.add(r, session.Message{Kind: session.Result, CallID: item.Get("call_id").Str, Text: strings.Join(names, "\n")})
	default:
		quietResponses.expect(kind, r.batch)
	}
}

func (p *parser) toolCall(r *record) {
	var id, tool, namespace, arguments string
	var input gjson.Result
	agent.Pick(r.payload, "call_id", &id, "name", &tool, "namespace", &namespace, "arguments", &arguments, "input", &input)
	switch {
	case strings.HasPrefix(namespace, "mcp__"):
		tool = strings.TrimSuffix(namespace, "__") + "__" + tool
	case namespace == "web":
		tool = "web__" + tool
	}
	switch {
	case tool == scriptTool && input.Exists():
		p.startScript(r, id, input.Str)
	case input.Exists():
		p.startCall(r, freeformCall(id, tool, input.Str))
	case p.waitFor(id, tool, arguments):
		state, _ := p.Calls.At(id)
		state.Hidden = true
	default:
		p.startCall(r, call(id, tool, arguments))
	}
}

func (p *parser) startCall(r *record, m session.Message) {
	state, _ := p.Calls.At(m.CallID)
	*state = callState{Poll: m.Tool == pollTool}
	p.add(r, m)
	if m.Purpose == session.AskingAside && len(p.Questions) < mostOpen {
		p.Questions = append(p.Questions, held(m.CallID))
	}
}

// providerCall adds a call that the model's provider has run. It has no output, and often no id.
func (p *parser) providerCall(r *record, m session.Message, result string) {
	m.CallID = cmp.Or(r.payload.Get("id").Str, m.Tool+"-"+strconv.FormatUint(p.Chain, 36))
	p.add(r, m)
	p.add(r, session.Message{Kind: session.Result, CallID: m.CallID, Text: result, Failed: r.payload.Get("status").Str == "failed"})
}

// shell is the name that Codex gives its shell in hooks, and ours for all its names.
const shell = "Bash"

// webTool searches and opens pages, where the provider's own search is not used.
const webTool = "web__run"

var tools = agent.ToolsOf(map[session.ActionKind]string{
	session.ActionCommand:  "Bash exec_command shell_command shell container.exec",
	session.ActionEdit:     "apply_patch",
	session.ActionRead:     "view_image read_file",
	session.ActionSearch:   "grep_files list_dir web_search tool_search " + webTool,
	session.ActionQuestion: "request_user_input " + asyncQuestion,
	session.ActionSubagent: "spawn_agent wait_agent",
	session.ActionTodo:     "update_plan",
})

func call(id, tool, input string) session.Message {
	m := tools.Call(id, tool, input)
	if tools[tool] == session.ActionCommand {
		m.Action.Tool = shell
	}
	switch {
	case tool == asyncQuestion:
		askAside(&m)
	case (m.Text == "" || strings.HasPrefix(m.Text, cipherStart)) && agent.ValidObject(input):
		m.Text = ""
		for _, subject := range gjson.GetMany(input, subjects...) {
			m.Text = cmp.Or(m.Text, session.Cut(subject.Str, 2000))
		}
		m.Action.Summary = cmp.Or(session.Excerpt(m.Text, session.SummaryLength), strings.Join(m.Action.Paths, ", "))
	}
	return m
}

// subjects say what a call is about, for the tools whose fields no other agent shares.
var subjects = []string{"task_name", "target", "chars", "queries.0", "search_query.0.q", "image_query.0.q", "find.0.pattern", "open.0.ref_id"}

// freeformCall is call for an input that need not be JSON, such as a patch.
func freeformCall(id, tool, input string) session.Message {
	m := call(id, tool, input)
	if !agent.ValidObject(input) {
		m.Text = subject(input)
		m.Action.Summary = cmp.Or(m.Action.Summary, session.Excerpt(m.Text, session.SummaryLength))
	}
	return m
}

// fileEdit reads one change to a file. For a whole file, Codex gives the bare content.
func fileEdit(path, kind, movedTo, text string) session.FileEdit {
	switch kind {
	case "add":
		return agent.Whole(path, session.NoteNew, text)
	case "delete":
		return agent.Whole(path, session.NoteDeleted, text)
	}
	edit := session.FileEdit{Path: path}
	if movedTo != "" {
		edit.Note, text = session.NoteMovedTo+movedTo, strings.TrimSuffix(text, "\n\nMoved to: "+movedTo)
	}
	edit.Hunks = agent.Hunks(text)
	return edit
}

// editsOf returns what a patch changed, or nil.
func editsOf(changes gjson.Result) *session.Action {
	if !changes.IsObject() {
		return nil
	}
	var edits []session.FileEdit
	for path, c := range changes.ForEach {
		edits = append(edits, fileEdit(path.Str, c.Get("type").Str, c.Get("move_path").Str, cmp.Or(c.Get("unified_diff").Str, c.Get("content").Str)))
	}
	return session.EditAction(edits...)
}

var patchedFile = lazyregexp.New(`(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$`)

// subject returns the first file that a patch touches, or else the input's start.
func subject(input string) string {
	if match := patchedFile.FindStringSubmatch(input[:min(len(input), 4096)]); match != nil {
		return match[1]
	}
	return session.Excerpt(input, session.SummaryLength)
}

// callState is what the parser remembers of a call.
type callState struct {
	_         struct{} `cbor:",toarray"`
	HasResult bool
	Failed    bool
	Succeeded bool // by its ending, whatever its output says
	Poll      bool // it reads on from a command that is still running
	Hidden    bool
}

func (p *parser) output(r *record, id string, output gjson.Result) {
	for _, s := range slices.Backward(p.Scripts) {
		if id == s.ID || id == s.WaitID && id != "" {
			p.scriptOutput(r, s, output)
			return
		}
	}
	text, said := readOutput(output)
	if i := slices.Index(p.Questions, id); i >= 0 {
		if agent.ValidObject(text) && gjson.Get(text, "accepted").Bool() {
			return
		}
		p.Questions, said = slices.Delete(p.Questions, i, i+1), exitedBad
	}
	state, _ := p.Calls.At(id)
	switch {
	case state.Hidden:
		return
	case said == exitedBad && state.Poll && p.FailedLate:
		said, p.FailedLate = succeeded, false
	case said == saidFailed && state.Succeeded:
		said = succeeded
	}
	counted := state.HasResult && state.Failed
	state.HasResult, state.Failed = true, state.Failed || said != succeeded
	m := session.Message{Kind: session.Result, CallID: id, Text: text, Failed: state.Failed && !counted}
	if p.PatchCall == session.KeyOf(id) {
		m.Action, p.Patch = p.Patch, nil
	}
	p.add(r, m)
}
