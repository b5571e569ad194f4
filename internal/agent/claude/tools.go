package claude

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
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

// plans matches the files that plan mode writes.
var plans = lazyregexp.New(`/\.claude[^/]*/plans/[^/]+$`)

// callOf makes the message for a tool call.
func callOf(id, tool, input string) session.Message {
	return agent.MarkPlan(tools.Call(id, tool, input), plans)
}

// maxBackedUp is more than the edits of one response.
const maxBackedUp = 32

// noteBackup reads the record of a checkpoint, which precedes a file's first edit. Only that
// tells an empty file from one that was not there: the edit's result says "create" for both.
func (p *parser) noteBackup(delta gjson.Result) {
	var call string
	var backup gjson.Result
	agent.Pick(delta, "messageId", &call, "backup", &backup)
	if call != "" && backup.Get("backupFileName").Str != "" {
		p.BackedUp = append(p.BackedUp[max(len(p.BackedUp)-maxBackedUp+1, 0):], session.KeyOf(call))
	}
}

// applied reads the toolUseResult of an edit, which says where in the file it was made, or of a
// new to-do item, which gives its id. It returns nil for any other.
func applied(result gjson.Result) *session.Action {
	if strings.HasPrefix(result.Raw, `{"task":{"id":`) && result.Get("task.subject").Exists() {
		return &session.Action{Kind: session.ActionTodo, Todo: &session.Todo{ID: result.Get("task.id").String()}}
	}
	if !result.IsObject() || !strings.Contains(result.Raw, `"structuredPatch"`) {
		return nil
	}
	var kind, path, oldString, newString string
	var original, content, patch gjson.Result
	var all bool
	agent.Pick(result, "type", &kind, "filePath", &path, "originalFile", &original, "content", &content, "structuredPatch", &patch,
		"oldString", &oldString, "newString", &newString, "replaceAll", &all)
	if kind == "create" && path != "" && content.Type == gjson.String {
		return session.EditAction(agent.Whole(path, session.NoteNew, content.Str))
	}
	var diff strings.Builder
	for _, hunk := range patch.ForEach {
		oldStart := hunk.Get("oldStart").Int()
		if hunk.Get("oldLines").Raw == "0" { // the file was empty, or not there
			oldStart = 0
		}
		fmt.Fprintf(&diff, "@@ -%d +%d @@\n", oldStart, hunk.Get("newStart").Int())
		for _, line := range hunk.Get("lines").ForEach {
			diff.WriteString(line.Str + "\n")
		}
	}
	// The patch has two spaces for each leading tab.
	before, after := original.Str, content.Str
	switch {
	case original.Type != gjson.String, kind == "" && !strings.Contains(before, "\t") && !strings.Contains(newString, "\t"):
		return agent.Applied(path, diff.String())
	case kind == "" && all:
		after = strings.ReplaceAll(before, oldString, newString)
	case kind == "":
		after = strings.Replace(before, oldString, newString, 1)
	}
	return agent.AppliedTo(path, diff.String(), before, after)
}
