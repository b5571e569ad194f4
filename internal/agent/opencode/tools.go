package opencode

import (
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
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

// call makes the message for a tool call. Version 2 reaches MCP tools by a script, which execute runs.
func call(id, tool, input string) session.Message {
	m := tools.Call(id, tool, input)
	if tool == "execute" && m.Text == "" {
		m.Text = session.Cut(gjson.Get(input, "code").Str, 2000)
		m.Action.Summary = session.Excerpt(m.Text, session.SummaryLength)
	}
	return m
}
