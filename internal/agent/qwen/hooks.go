package qwen

import (
	"path/filepath"
	"strconv"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

func hooks(home string) *agent.Hooks {
	return &agent.Hooks{
		File: filepath.Join(home, "settings.json"),
		Events: []string{
			"SessionStart", "UserPromptSubmit", "PermissionRequest", "PreToolUse", "PostToolUse", "PostToolUseFailure",
			"PostToolBatch", "Notification", "Stop", "StopFailure", "SubagentStart", "SubagentStop", "SessionEnd",
		},
		// It reads a timeout below 1000 as seconds, and any other as milliseconds.
		Timeout: 5, AskTimeout: int(agent.AskTime.Milliseconds()), HidesPrompt: true,
		OffSwitch: agent.Setting{Name: "disableAllHooks", Value: "true"}, ProjectFiles: []string{".qwen/settings.json"},
		Translate: func(payload gjson.Result, caller *agent.Caller) agent.Event {
			e := translate(payload, caller)
			// It shows a tool that is itself a dialog whatever a hook says.
			dialog := e.Request.Reason == session.Question || payload.Get("tool_name").Str == "exit_plan_mode"
			if e.Kind == agent.Asked && !dialog && inTerminal(home, caller.PID) {
				e.Offer = tools.HookOffer(payload)
			}
			return e
		},
	}
}

// inTerminal goes by the process's pid file. Its arguments would not tell: a bare
// prompt or a piped input also makes a run headless.
func inTerminal(home string, pid int) bool {
	data, err := agent.ReadFile(filepath.Join(home, "sessions", strconv.Itoa(pid)+".json"), agent.MaxStateFile)
	return err == nil && gjson.GetBytes(data, "kind").Str == "tui"
}

func translate(payload gjson.Result, caller *agent.Caller) agent.Event {
	name, e := tools.CommonEvent(payload)
	e.Sole, e.Wakes = !caller.Given("--acp", "--experimental-acp"), true
	switch {
	case name == "UserPromptSubmit" && payload.Get("prompt").Str == "":
		e.Kind = agent.Busy // it fires again after each round of tool results
	case name == "PreToolUse":
		e.Kind = agent.Answered // it fires only once the call is allowed
	case name == "PostToolUseFailure" && payload.Get("is_interrupt").Bool(),
		name == "PostToolBatch" && payload.Get(`tool_calls.#(status=="cancelled")`).Exists():
		e.Kind, e.Outcome = agent.Refused, session.Cancelled
	case name == "PermissionRequest" && caller.Given("-p", "--prompt"),
		name == "SessionEnd" && e.Sole && agent.Cleared(payload):
		return agent.Event{}
	}
	return e
}
