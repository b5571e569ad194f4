package agent

import (
	"crypto/sha256"
	"fmt"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// CommonEvent reads a payload in the form that Claude Code set and that Codex,
// Gemini CLI and Qwen Code follow. Each agent then corrects what it means otherwise.
func (t Tools) CommonEvent(payload gjson.Result) (name string, e Event) {
	name = payload.Get("hook_event_name").Str
	e = Event{
		SessionID: payload.Get("session_id").Str, Subagent: payload.Get("agent_id").Str, Directory: payload.Get("cwd").Str,
		Words: payload.Get("last_assistant_message").Str,
	}
	if tool := payload.Get("tool_name").Str; tool != "" {
		e.Request = t.Request(tool, payload.Get("tool_input"))
	}
	switch name {
	case "SessionStart":
		// A compaction may come in mid-turn.
		e.Kind = Launched
		if payload.Get("source").Str == "compact" {
			e.Kind = Described
		}
	case "UserPromptSubmit":
		e.Kind = Prompted
	case "PreToolUse":
		e.Kind = ToolStarted
	case AskEvent:
		e.Kind = Asked
	case "PostToolUse", "PostToolUseFailure", "PostToolBatch":
		e.Kind = ToolEnded
	case "Notification":
		// A turn that is still open by now ended with no Stop, as a cancelled one does.
		if payload.Get("notification_type").Str == "idle_prompt" {
			e.Kind, e.Outcome, e.Unsure = Rested, session.Cancelled, true
		}
	case StopEvent:
		e.Kind, e.Outcome, e.Running = Stopped, session.Completed, runningSubagents(payload.Get("background_tasks"))
	case "StopFailure":
		e.Kind, e.Outcome = Stopped, session.Failed
		if payload.Get("error").Str == "rate_limit" {
			e.Outcome = session.RateLimited
		}
		if e.Words == "" {
			e.Words = payload.Get("error_details").Str
		}
	case "SubagentStart":
		e.Kind = SubagentStarted
	case "SubagentStop":
		e.Kind = SubagentStopped
	case "SessionEnd":
		e.Kind = Exited
	}
	return name, e
}

// Request describes the permission, or the answer, that a call needs.
func (t Tools) Request(tool string, input gjson.Result) Request {
	call := t.Call("", tool, input.Raw)
	r := Request{Reason: session.Permission, Summary: session.Summarize(&call), Action: call.Action.Brief()}
	// A request for permission does not carry the call's id.
	r.Key, r.Input = r.Summary, fmt.Sprintf("%.8x", sha256.Sum256([]byte(input.Raw)))
	if call.Purpose == session.Asking {
		r.Reason, r.Options = session.Question, call.Options
	} else if input.Get("command").Exists() {
		r.Command = call.Text
	}
	return r
}

// runningSubagents leaves out the shells among tasks: a server left running is
// no reason to call a session busy.
func runningSubagents(tasks gjson.Result) []string {
	if !tasks.IsArray() {
		return nil
	}
	running := []string{}
	for _, task := range tasks.ForEach {
		if task.Get("status").Str == "running" && (task.Get("type").Str == "subagent" || task.Get("agent_type").Str != "") {
			running = append(running, task.Get("id").Str)
		}
	}
	return running
}

// Cleared reports whether a SessionEnd comes of /clear. In a process that shows
// one session at a time, the SessionStart that follows says more.
func Cleared(payload gjson.Result) bool { return payload.Get("reason").Str == "clear" }
