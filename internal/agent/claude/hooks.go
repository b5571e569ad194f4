package claude

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// stopReason is what the terminal and the transcript say of a turn that a hook has ended.
const stopReason = "Stopped by the user through whowaits"

func hooks(home string) *agent.Hooks {
	sessions := filepath.Join(home, "sessions")
	return &agent.Hooks{
		File: filepath.Join(home, "settings.json"),
		Events: []string{
			"SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "PostToolBatch",
			"Notification", "Stop", "StopFailure", "SubagentStart", "SubagentStop", "SessionEnd",
		},
		Timeout: 5, PIDVariable: "CLAUDE_PID", Translate: translate, StatusLine: statusLine,
		OffSwitch: agent.Setting{Name: "disableAllHooks", Value: "true"}, ProjectFiles: []string{".claude/settings.local.json", ".claude/settings.json"},
		AskTimeout: int(agent.AskTime.Seconds()), AwaitsReplies: true,
		Prompting: func(pid int) (bool, bool) { return prompting(sessions, pid) },
		Dormant:   func(pid int) bool { return isDormant(ownStatus(sessions, pid)) },
	}
}

func translate(payload gjson.Result, caller *agent.Caller) agent.Event {
	name, e := tools.CommonEvent(payload)
	e.Sole, e.Wakes, e.Stoppable, e.Turn = true, true, true, payload.Get("prompt_id").Str
	e.Attended = inTerminal(caller)
	switch {
	case payload.Get("cursor_version").Exists():
		return agent.Event{} // Cursor runs Claude Code's hooks for its own sessions
	case e.Kind == agent.Exited && agent.Cleared(payload):
		return agent.Event{}
	case e.Kind == agent.Asked && caller.Getenv("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli" && !caller.Given("--permission-prompt-tool"):
		return agent.Event{} // claude -p asks nobody: it denies and carries on
	case e.Kind == agent.Asked && e.Attended:
		e.Offer, e.Halt = offer(payload), agent.Decision(session.Answer{Interrupt: true}, nil)
	case name == "PostToolUse", name == "PostToolBatch": // a call that fails is followed only by the latter
		e.Halt = map[string]any{"continue": false, "stopReason": stopReason}
	case name == agent.StopEvent && e.Subagent == "" && e.Attended:
		e.Followup = followup(payload, caller)
	}
	return e
}

// inTerminal reports whether a person runs the process. The variable alone may be
// inherited from a Claude Code that started this one.
func inTerminal(caller *agent.Caller) bool {
	return caller.Getenv("CLAUDE_CODE_ENTRYPOINT") == "cli" &&
		!caller.Given("-p", "--print", "--input-format", "--output-format", "--permission-prompt-tool", "--sdk-url")
}

func offer(payload gjson.Result) *agent.Offer {
	o, input := tools.HookOffer(payload), payload.Get("tool_input")
	switch payload.Get("tool_name").Str {
	case "AskUserQuestion":
		if len(input.Raw) > session.MaxAskDetail {
			return nil
		}
		o.Detail, o.Questions = "", agent.Queries(input.Get("questions"))
		o.Reply = func(a session.Answer) any {
			answers, updated := map[string]string{}, agent.Members(input)
			for i, picks := range a.Picks[:min(len(a.Picks), len(o.Questions))] {
				answers[o.Questions[i].Text] = strings.Join(picks, ", ")
			}
			updated["answers"] = answers
			return agent.Decision(a, updated)
		}
	case "ExitPlanMode":
		// A tool that is itself a dialog counts as answered only if it is given its input.
		offerPermits(o, planPermits(), "Send back with feedback", agent.Members(input))
		o.Detail = cmp.Or(o.Action.Plan, o.Detail)
	default:
		if lasting := lastingPermits(payload.Get("permission_suggestions")); lasting != nil {
			once := permit{Choice: session.Choice{ID: "once", Label: "Allow once", Allows: true}}
			offerPermits(o, append([]permit{once}, lasting...), "Deny", nil)
		}
	}
	return o
}

// ownStatus reads the status file of one of this machine's processes. One that is missing,
// or is that of a container's process with the same pid, tells nothing.
func ownStatus(dir string, pid int) gjson.Result {
	data, _ := agent.ReadFile(filepath.Join(dir, strconv.Itoa(pid)+".json"), agent.MaxStateFile)
	if doc := statusDocument(string(data)); !isForeign(doc.Get("pidDomain").Str) {
		return doc
	}
	return gjson.Result{}
}

func prompting(dir string, pid int) (shown, known bool) {
	now, _ := status(ownStatus(dir, pid))
	return now == session.Blocked, now != session.Unknown
}
