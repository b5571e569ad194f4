package qwen

import (
	"whowaits/internal/agent"
	"whowaits/internal/session"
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
