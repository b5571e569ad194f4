package qwen

import (
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

var tools = agent.ToolsOf(map[session.ActionKind]string{
	session.ActionCommand:  "run_shell_command",
	session.ActionEdit:     "edit replace write_file notebook_edit",
	session.ActionRead:     "read_file read_many_files",
	session.ActionSearch:   "grep_search search_file_content glob list_directory web_search",
	session.ActionFetch:    "web_fetch",
	session.ActionPlan:     "exit_plan_mode",
	session.ActionQuestion: "ask_user_question",
	session.ActionSubagent: "agent task",
	session.ActionTodo:     "todo_write",
})

// bridge is the tool through which the model calls those that it was not offered up front,
// as MCP servers' tools are by default.
const bridge = "tool_call"

// plans matches the files that plan mode writes.
var plans = lazyregexp.New(`/\.qwen/plans/[^/]+$`)

// callOf makes the message for a tool call. One through the bridge is a call of the tool that it names.
func callOf(id, tool, input string) session.Message {
	if tool == bridge {
		if name, arguments := gjson.Get(input, "name").Str, gjson.Get(input, "arguments"); name != "" && arguments.IsObject() {
			return tools.Call(id, name, arguments.Raw)
		}
	}
	return agent.MarkPlan(tools.Call(id, tool, input), plans)
}
