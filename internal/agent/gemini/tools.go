package gemini

import (
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

var tools = agent.ToolsOf(map[session.ActionKind]string{
	session.ActionCommand:  "run_shell_command",
	session.ActionEdit:     "replace edit write_file",
	session.ActionRead:     "read_file read_many_files",
	session.ActionSearch:   "grep_search search_file_content glob list_directory google_web_search",
	session.ActionFetch:    "web_fetch",
	session.ActionPlan:     "exit_plan_mode",
	session.ActionQuestion: "ask_user",
	session.ActionSubagent: "invoke_agent delegate_to_agent",
	session.ActionTodo:     "write_todos",
})

// subjects holds where a tool's input says what it is about, if that is in none of the usual fields.
var subjects = map[string]string{
	"update_topic":        "[title,strategic_intent].0",
	"activate_skill":      "name",
	"enter_plan_mode":     "reason",
	"read_many_files":     "[include,paths].0.0",
	"read_mcp_resource":   "uri",
	"tracker_create_task": "title",
}

// plans matches the files that plan mode writes.
var plans = lazyregexp.New(`/\.gemini/tmp/.+/plans/[^/]+$`)

// callOf makes the message for a tool call.
func callOf(id, tool, input string) session.Message {
	m := agent.MarkPlan(tools.Call(id, tool, input), plans)
	if path, ok := subjects[tool]; ok {
		m.Text = session.Excerpt(gjson.Get(input, path).Str, session.SummaryLength)
		m.Action.Summary = m.Text
	}
	return m
}
