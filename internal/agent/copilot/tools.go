package copilot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// tools has those of every model: Claude gets edit, create and grep, and GPT gets apply_patch and rg.
var tools = agent.ToolsOf(map[session.ActionKind]string{
	session.ActionCommand:  "bash powershell",
	session.ActionEdit:     "edit create apply_patch",
	session.ActionRead:     "view",
	session.ActionSearch:   "grep rg glob web_search",
	session.ActionFetch:    "web_fetch",
	session.ActionPlan:     "exit_plan_mode",
	session.ActionQuestion: "ask_user",
	session.ActionSubagent: "task",
})

// callOf makes the message for a tool call. A question and a plan both wait for the user, and no other record says so.
func callOf(id, tool, input string) session.Message {
	if patch := gjson.Parse(input); tool == "apply_patch" && patch.Type == gjson.String {
		input = patch.Str
	}
	m := tools.Call(id, tool, input)
	switch tool {
	case "ask_user":
		m.Purpose, m.Options = session.Asking, choices(gjson.Get(input, "requestedSchema.properties"))
	case "exit_plan_mode":
		m.Purpose, m.Action.Plan, m.Action.Fields = session.Asking, gjson.Get(input, "summary").Str, []string{"summary"}
		m.Text = session.Cut(m.Action.Plan, 2000)
		m.Action.Summary = session.Excerpt(m.Text, session.SummaryLength)
	case "apply_patch":
		m.Text = strings.Join(m.Action.Paths, ", ")
	}
	m.Action.OwnPlan = len(m.Action.Edits) > 0 && !slices.ContainsFunc(m.Action.Edits, isProjectFile)
	return m
}

// choices returns the answers that a form offers, if it has just one field.
func choices(fields gjson.Result) (all []string) {
	if fields.Get("@values.#").Int() != 1 {
		return nil
	}
	field := fields.Get("@values.0")
	for _, choice := range slices.Concat(field.Get("enum").Array(), field.Get("oneOf").Array()) {
		all = append(all, cmp.Or(choice.Get("title").Str, choice.Get("const").Str, choice.String()))
	}
	return all
}

// isProjectFile reports whether e edits another file than session-state/ID/plan.md.
func isProjectFile(e session.FileEdit) bool {
	_, below, _ := strings.Cut(strings.ReplaceAll(e.Path, `\`, "/"), "/session-state/")
	return !inSessionFolder("plan.md")(below)
}
