package claude

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

var tools = agent.ToolsOf(map[session.ActionKind]string{
	session.ActionCommand:  "Bash PowerShell",
	session.ActionEdit:     "Edit MultiEdit Write NotebookEdit",
	session.ActionRead:     "Read NotebookRead",
	session.ActionSearch:   "Grep Glob LS WebSearch web_search",
	session.ActionFetch:    "WebFetch web_fetch",
	session.ActionPlan:     "ExitPlanMode",
	session.ActionQuestion: "AskUserQuestion",
	session.ActionSubagent: "Agent Task",
	session.ActionTodo:     "TodoWrite TaskCreate TaskUpdate",
})

// applied reads the toolUseResult of an edit, which says where in the file it was made. It returns nil for any other.
func applied(result gjson.Result) *session.Action {
	if !result.IsObject() || !strings.Contains(result.Raw, `"structuredPatch"`) {
		return nil
	}
	var diff strings.Builder
	for _, hunk := range result.Get("structuredPatch").ForEach {
		fmt.Fprintf(&diff, "@@ -%d +%d @@\n", hunk.Get("oldStart").Int(), hunk.Get("newStart").Int())
		for _, line := range hunk.Get("lines").ForEach {
			diff.WriteString(line.Str + "\n")
		}
	}
	return agent.Applied(result.Get("filePath").Str, diff.String())
}
