package opencode

import (
	"whowaits/internal/agent"
	"whowaits/internal/session"
)

var tools = agent.ToolsOf(map[session.ActionKind]string{
	session.ActionCommand:  "bash",
	session.ActionEdit:     "edit multiedit write apply_patch patch",
	session.ActionRead:     "read",
	session.ActionSearch:   "grep glob list websearch codesearch",
	session.ActionFetch:    "webfetch",
	session.ActionPlan:     "plan_exit",
	session.ActionQuestion: "question",
	session.ActionSubagent: "task",
	session.ActionTodo:     "todowrite",
})
