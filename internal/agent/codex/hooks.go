package codex

import (
	"path/filepath"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

func hooksFile(home string) string { return filepath.Join(home, "hooks.json") }

func hooks(home string) *agent.Hooks {
	return &agent.Hooks{
		File: hooksFile(home),
		Events: []string{
			"SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse",
			"Stop", "Interrupt", "SubagentStart", "SubagentStop", "SessionEnd",
		},
		Timeout: 3, Translate: translate,
		AskTimeout: int(agent.AskTime.Seconds()), HidesPrompt: true,
		TrustStep: `start "codex" in a terminal and, at "Hooks need review", trust them`,
		Trust:     func(ours []agent.HookPlace) agent.Trust { return readTrust(home, ours) },
	}
}

func translate(payload gjson.Result, caller *agent.Caller) agent.Event {
	// A thread with no transcript is a job of Codex's own, such as making a title.
	if path := payload.Get("transcript_path"); path.Exists() && path.Type == gjson.Null {
		return agent.Event{}
	}
	name, e := tools.CommonEvent(payload)
	e.Detached = caller.Given(sharedServer)
	if a := e.Request.Action; a != nil && a.Kind == session.ActionEdit && a.Tool == "apply_patch" { // its "command" is the patch
		e.Request.Summary, e.Request.Command = session.Excerpt(a.Tool+": "+a.Summary, session.SummaryLength), ""
	}
	switch {
	case name == "SessionStart":
		e.Kind = agent.Described // it waits for the first prompt, so the session is not idle
	case name == "Interrupt":
		e.Kind, e.Outcome = agent.Stopped, session.Cancelled
	case name == "PreToolUse" && e.Request.Reason == session.Question:
		e.Kind = agent.Asked
	case name == agent.AskEvent && modelReviews(payload.Get("transcript_path").Str):
		e.Kind = agent.Busy
	case name == agent.AskEvent && !e.Detached && !caller.Given(headless...):
		e.Offer = tools.HookOffer(payload)
	}
	return e
}

// headless are the commands under which Codex has nobody to ask.
var headless = []string{"exec", "e", "review", "mcp-server", "exec-server"}

// sharedServer is the argument of a Codex process that serves many clients.
const sharedServer = "app-server"
