package pi

import (
	"cmp"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

var tools = sync.OnceValue(func() agent.Tools {
	return agent.ToolsOf(map[session.ActionKind]string{
		session.ActionCommand: "bash powershell",
		session.ActionEdit:    "edit write",
		session.ActionRead:    "read",
		session.ActionSearch:  "grep find ls",
	})
})

// callOf makes the message for a tool call. Pi's timeout is in seconds, and a long one gets a
// name that says so, since it would be shown as other agents' milliseconds.
func callOf(id, tool, input string) session.Message {
	if tools()[tool] == session.ActionCommand && gjson.Get(input, "timeout").Num >= 1000 {
		input = strings.Replace(input, `"timeout":`, `"timeout_seconds":`, 1)
	}
	return tools().Call(id, tool, input)
}

// result reads the end of a call. A tool that used a model does not say which.
func (p *parser) result(e *entry, b *session.Batch) {
	m := session.Message{Kind: session.Result}
	var tool string
	var content, details, nested, usage gjson.Result
	agent.Pick(e.body, "toolCallId", &m.CallID, "toolName", &tool, "isError", &m.Failed, "content", &content, "details", &details,
		"nestedCalls", &nested, "usage", &usage)
	p.Heard = e.at
	m.Text = agent.Text(content)
	if tool == "edit" && !m.Failed {
		m.Action = applied(details.Get("patch").Str)
	}
	p.add(e, b, m)
	for _, call := range nested.Get("calls").ForEach {
		p.nestedCall(e, b, call)
	}
	p.spend(e, b, usage, "")
}

// nestedCall reads a call that a tool made, as a codemode script does. Pi keeps no output of it, and no input over 8 KiB.
func (p *parser) nestedCall(e *entry, b *session.Batch, call gjson.Result) {
	var id, tool, status, fault string
	var input gjson.Result
	agent.Pick(call, "id", &id, "name", &tool, "arguments", &input, "status", &status, "error", &fault)
	m := callOf(id, tool, input.Raw)
	m.Purpose = session.Reported
	p.add(e, b, m)
	if status != "ok" {
		fault = cmp.Or(fault, "It did not finish")
	}
	p.add(e, b, session.Message{Kind: session.Result, CallID: id, Text: fault, Failed: status != "ok"})
}

// applied reads the unified diff of an edit, whose first line names the file. Older versions give none.
func applied(patch string) *session.Action {
	first, _, _ := strings.Cut(patch, "\n")
	file, ok := strings.CutPrefix(first, "--- ")
	if !ok {
		return nil
	}
	if plain, err := strconv.Unquote(file); err == nil {
		file = plain
	}
	return agent.Applied(file, patch)
}
