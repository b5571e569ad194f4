package copilot

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// wait is an open ask.
type wait struct {
	ask             session.Ask
	callID, agentID string
	// step is nil unless we know how the ask is drawn, and so can answer it.
	step stepper
}

// permissionWait reads a request for permission. Its promptRequest is what the dialog
// asks about: a command that leaves the project first asks for the paths.
func permissionWait(data gjson.Result) wait {
	request, prompt := data.Get("permissionRequest"), data.Get("promptRequest")
	call := callFor(request)
	w := wait{callID: request.Get("toolCallId").Str, ask: session.Ask{
		ID: data.Get("requestId").Str, Kind: session.Permission, Summary: session.Summarize(&call), Action: call.Action,
		Detail:  agent.Detail(call.Action, call.Input),
		Choices: []session.Choice{{ID: "yes", Label: "Yes", Allows: true}, {ID: "no", Label: "No, and stop the turn"}},
	}}
	switch prompt.Get("kind").Str {
	case "commands":
		w.step = permissionStep(boxed(call.Action.Command), "Do you want to run this command?")
	case "write":
		if len(call.Action.Edits) > 0 {
			w.step = permissionStep("", filepath.Base(request.Get("fileName").Str)+"?")
		}
	case "mcp":
		w.step = permissionStep("", "Do you want to use this tool?")
	case "path":
		var paths []string
		for _, path := range prompt.Get("paths").Array() {
			paths = append(paths, path.Str)
		}
		w.ask.Detail = "Outside the allowed paths: " + strings.Join(paths, ", ") + "\n" + w.ask.Detail
		w.step = permissionStep("", "Do you want to allow this?")
	}
	// The terminal says more of these than we could.
	for _, field := range []string{"warning", "requestSandboxBypass", "requestSandboxPermissive", "sandboxPathGrant"} {
		if value := request.Get(field); value.Type != gjson.Null && value.Type != gjson.False {
			w.step = nil
		}
	}
	return w
}

// callFor returns the call that a request is for. It has all that is needed, and a subagent's may precede the call's own record.
func callFor(request gjson.Result) session.Message {
	switch kind := request.Get("kind").Str; kind {
	case "shell":
		return callOf("", cmp.Or(request.Get("shellType").Str, "bash"), request.Get(`{"command":fullCommandText}`).Raw)
	case "read":
		return callOf("", "view", request.Get("{path}").Raw)
	case "url":
		return callOf("", "web_fetch", request.Get("{url}").Raw)
	case "write":
		call := callOf("", "edit", request.Get(`{"path":fileName}`).Raw)
		files := request.Get(`[{"path":fileName},fileEdits.#.before,fileEdits.#.after]|@flatten`)
		if action := applied(request.Get("diff").Str, files, false); action != nil {
			call.Input, call.Action, action.Tool = "", action, call.Tool
		}
		return call
	default:
		return callOf("", cmp.Or(request.Get("toolName").Str, kind), cmp.Or(request.Get("args").Raw, request.Raw))
	}
}

// toolWait reads the start of a call, and reports whether that is a question or a plan. No other record tells that they wait.
func toolWait(data gjson.Result) (w wait, waits bool) {
	tool, input := data.Get("toolName").Str, data.Get("arguments")
	if kind := tools[tool]; kind != session.ActionQuestion && kind != session.ActionPlan {
		return w, false
	}
	call := callOf(data.Get("toolCallId").Str, tool, input.Raw)
	w = wait{callID: call.CallID, ask: session.Ask{ID: call.CallID, Summary: session.Summarize(&call), Action: call.Action}}
	if tools[tool] == session.ActionPlan {
		w.ask.Kind, w.ask.Detail, w.step = session.Permission, call.Action.Plan, planStep
		w.ask.Choices = []session.Choice{{ID: "yes", Label: "Accept the plan", Allows: true}, {ID: "no", Label: "No"}}
		return w, true
	}
	w.ask.Kind = session.Question
	query := session.Query{Text: session.Clean(input.Get("message").Str)}
	for _, label := range call.Options {
		w.ask.Options = append(w.ask.Options, session.Clean(label))
		query.Options = append(query.Options, session.QueryOption{Label: session.Clean(label)})
	}
	if len(query.Options) > 0 {
		w.ask.Questions, w.step = []session.Query{query}, questionStep
	}
	return w, true
}
