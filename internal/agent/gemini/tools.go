package gemini

import (
	"whowaits/internal/agent"
	"whowaits/internal/session"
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
