package gemini

import (
	"cmp"
	"path/filepath"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

func hooks(home string) *agent.Hooks {
	return &agent.Hooks{
		File:    filepath.Join(home, "settings.json"),
		Events:  []string{"SessionStart", "BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent", "SessionEnd"},
		Timeout: 5000, Translate: translate, PowerShell: true,
		OffSwitch: agent.Setting{Name: "hooksConfig.enabled", Value: "false"}, OffList: "hooksConfig.disabled",
		ProjectFiles: []string{".gemini/settings.json"},
	}
}

func translate(payload gjson.Result, caller *agent.Caller) agent.Event {
	name, e := tools.CommonEvent(payload)
	e.Sole = !caller.Given("--acp", "--experimental-acp")
	switch name {
	case "BeforeAgent":
		e.Kind = agent.Prompted
	case "BeforeTool":
		e.Kind = agent.ToolStarted
	case "Notification":
		if payload.Get("notification_type").Str == "ToolPermission" {
			e.Kind, e.Request = agent.Asked, confirmation(payload.Get("details"))
		}
	case "AfterTool":
		e.Kind = agent.ToolEnded
		if payload.Get("tool_response.returnDisplay").Str == "Command cancelled by user." {
			e.Kind, e.Outcome = agent.Stopped, session.Cancelled // no AfterAgent follows
		}
	case "AfterAgent":
		// It also fires for a turn that failed or was cancelled, and does not say so.
		e.Kind = agent.Stopped
		if words := payload.Get("prompt_response").Str; words != "[no response text]" {
			e.Outcome, e.Unsure, e.Words = session.Completed, true, words
		}
	case "SessionEnd":
		if e.Sole && agent.Cleared(payload) {
			return agent.Event{}
		}
	}
	// It runs no call of a batch until all are answered, so the end of one ends every ask.
	e.Request.Key = ""
	if e.Kind == agent.Asked {
		e.Request.Key = cmp.Or(e.Request.Summary, name)
	}
	return e
}

// confirmation reads what a prompt is about. A question's text is only in the
// BeforeTool that came before it.
func confirmation(details gjson.Result) agent.Request {
	r := agent.Request{Reason: session.Permission, Command: details.Get("command").Str}
	switch file := cmp.Or(details.Get("filePath").Str, details.Get("fileName").Str); {
	case details.Get("type").Str == "ask_user":
		r.Reason = session.Question
	case r.Command != "":
		r.Summary = "run_shell_command: " + r.Command
		r.Action = tools.Call("", "run_shell_command", details.Raw).Action.Brief()
	case file != "":
		r.Summary = "edit: " + file
		r.Action = session.EditAction(session.FileEdit{Path: file}).Brief()
		r.Action.Tool = "edit"
	}
	return r
}
