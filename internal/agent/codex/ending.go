package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// ending is an event or an item that says how a call ended.
type ending struct {
	id, status, source string
	command, changes   gjson.Result
	// The MCP call is described in invocation by older versions.
	server, tool          string
	arguments, invocation gjson.Result
	result, failure       gjson.Result

	exitCode, success      gjson.Result
	output, stdout, stderr gjson.Result
}

func readEnding(event gjson.Result) (e ending) {
	agent.Pick(event, "id", &e.id, "call_id", &e.id, "status", &e.status, "source", &e.source, "command", &e.command,
		"changes", &e.changes, "server", &e.server, "tool", &e.tool, "arguments", &e.arguments, "invocation", &e.invocation,
		"result", &e.result, "error", &e.failure, "exit_code", &e.exitCode, "success", &e.success,
		"aggregated_output", &e.output, "stdout", &e.stdout, "stderr", &e.stderr)
	agent.Pick(e.invocation, "server", &e.server, "tool", &e.tool, "arguments", &e.arguments)
	if e.result.IsObject() {
		agent.Pick(e.result, "Ok", &e.result, "Err", &e.failure)
	}
	return e
}

func (e *ending) failed() bool {
	return e.status == "failed" || e.status == "declined" || e.exitCode.Int() != 0 || e.success.Type == gjson.False ||
		e.failure.Type != gjson.Null || e.result.Get("isError").Bool()
}

// text returns what the tool gave, or else why it failed.
func (e *ending) text() string {
	for _, text := range []string{
		e.output.Str, e.stdout.Str + e.stderr.Str, agent.Text(e.result.Get("content")),
		e.result.Get("structuredContent").String(), e.failure.Str, e.failure.Get("message").Str,
	} {
		if text != "" {
			return text
		}
	}
	switch {
	case e.status == "declined":
		return "Declined"
	case e.exitCode.Int() != 0:
		return "Exit code: " + e.exitCode.String()
	case e.failed():
		return "Failed"
	default:
		return ""
	}
}

// ended reads the ending of a call. It usually comes before the call's output, but a
// command that outlives its call ends afterwards.
func (p *parser) ended(r *record, class toolClass, event gjson.Result) {
	e := readEnding(event)
	switch {
	case e.source == "user_shell": // its text follows as a message
		return
	case strings.HasPrefix(e.id, scriptedID) && class == otherTools: // the script shows it
		return
	case strings.HasPrefix(e.id, scriptedID):
		p.CommandEvents = p.CommandEvents || class == commands
		p.scriptedEnding(r, class, &e)
		return
	}
	state, _ := p.Calls.At(e.id)
	if e.failed() {
		if state.HasResult && !state.Failed {
			p.add(r, session.Message{Kind: session.Result, CallID: e.id, Text: e.text(), Failed: true})
			p.FailedLate = class == commands
		}
		state.Failed = true
		return
	}
	if class == commands && state.HasResult && !state.Failed && !state.Succeeded { // its output said only that it ran on
		p.add(r, session.Message{Kind: session.Result, CallID: e.id, Text: cmp.Or(e.text(), "Exit code: 0")})
	}
	state.Succeeded = class != otherTools
	// The output follows, and takes the edits. A parser's state must stay small, so a long patch goes without line numbers.
	if class == patches && len(e.changes.Raw) <= mostHeld {
		p.PatchCall, p.Patch = session.KeyOf(e.id), editsOf(e.changes)
		p.Patch.Clean()
	}
}

// scriptedEnding reads the ending of a call that a script made. It does not say which script.
func (p *parser) scriptedEnding(r *record, class toolClass, e *ending) {
	tool, input, key := e.call(class)
	result := session.Message{Kind: session.Result, CallID: e.id, Text: e.text(), Failed: e.failed()}
	if class == patches && !result.Failed {
		result.Action = editsOf(e.changes)
	}
	same := func(c scriptCall) bool { return c.Class == class && c.Key == key }
	alike := func(c scriptCall) bool { return c.Class == class && class != commands }
	for _, fits := range []func(scriptCall) bool{same, alike} {
		for _, s := range slices.Backward(p.Scripts) {
			id, found := p.take(r, s, fits)
			if !found {
				continue
			}
			result.CallID = id
			p.add(r, result)
			throws := e.status == "declined" || class == patches && result.Failed
			if !throws && !slices.ContainsFunc(s.Open, func(c scriptCall) bool { return c.Class != otherTools }) {
				p.showStage(r, s)
			}
			return
		}
	}
	if i := slices.IndexFunc(p.Outlasting, same); i >= 0 {
		result.CallID, result.Failed = p.Outlasting[i].ID, result.Failed && !p.Outlasting[i].Failed
		p.Outlasting = slices.Delete(p.Outlasting, i, i+1)
		p.add(r, result)
		return
	}
	m := call(e.id, tool, input)
	if edits := editsOf(e.changes); edits != nil {
		edits.Tool = tool
		m.Action, m.Text = edits, edits.Paths[0]
	}
	p.report(r, m, result)
}

// report adds a call that is known only by its ending.
func (p *parser) report(r *record, call, result session.Message) {
	call.Purpose = session.Reported
	p.add(r, call)
	p.add(r, result)
	if n := len(p.Scripts); n > 0 {
		s := p.Scripts[n-1]
		s.Source, s.Unordered = "", s.Unordered || call.Action.Kind == session.ActionCommand
	}
}

// otherEnded reads an ending that lacks the tool's output. A call that was shown stays open for the script's.
func (p *parser) otherEnded(r *record, tool string, event gjson.Result) {
	e := readEnding(event)
	if !strings.HasPrefix(e.id, scriptedID) {
		p.ended(r, otherTools, event)
		return
	}
	result := session.Message{Kind: session.Result, CallID: e.id, Text: e.text(), Failed: e.failed()}
	key := session.KeyOf(tool)
	same := func(c scriptCall) bool { return c.Class == otherTools && c.Key == key }
	for _, s := range slices.Backward(p.Scripts) {
		i := p.find(r, s, same)
		if i < 0 {
			continue
		}
		result.CallID, s.Open[i].Key = s.Open[i].ID, 0
		if result.Failed {
			s.Open = slices.Delete(s.Open, i, i+1)
			p.add(r, result)
		}
		return
	}
	p.report(r, call(e.id, tool, cmp.Or(e.arguments.Raw, event.Get("{query,path}").Raw)), result)
}

// call returns what e is the ending of, and the key of that call if a script spelt it out.
func (e *ending) call(class toolClass) (tool, input string, key uint64) {
	switch class {
	case commands:
		var words []string
		for _, word := range e.command.Array() {
			words = append(words, word.Str)
		}
		line := shellquote.Join(words...)
		if n := len(words); n >= 3 && slices.Contains([]string{"-lc", "-c", "-Command", "/c"}, words[n-2]) {
			line = words[n-1]
		}
		return "exec_command", encode(map[string]any{"cmd": line}), session.KeyOf(line)
	case serverTools:
		return "mcp__" + e.server + "__" + e.tool, e.arguments.Raw, session.KeyOf(encode(e.arguments.Value()))
	default:
		return "apply_patch", "", 0
	}
}
