package pi

import (
	_ "embed"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

//go:embed extension.js
var extensionSource string

func hooks(home string) *agent.Hooks {
	return &agent.Hooks{
		File: filepath.Join(home, "extensions", "whowaits.js"), Plugin: extension, OnlyShowsAsks: true, Translate: translate,
	}
}

func extension(command []string) string {
	list, _ := json.Marshal(command) // strings always encode
	return strings.Replace(extensionSource, `["whowaits", "hook", "pi"]`, string(list), 1)
}

// translate reads a line of our extension's. The caller tells nothing, since Pi overwrites its arguments with its name.
func translate(payload gjson.Result, _ *agent.Caller) agent.Event {
	e := agent.Event{SessionID: payload.Get("session").Str, Directory: payload.Get("cwd").Str, Sole: payload.Get("mode").Str == "tui"}
	switch payload.Get("type").Str {
	case "opened":
		e.Kind = agent.Launched
	case "working":
		e.Kind = agent.Busy
	case "dialog":
		e.Kind, e.Request = agent.Asked, agent.Request{Reason: dialogReason(payload), Summary: payload.Get("title").Str}
	case "answered":
		e.Kind = agent.Answered
	case "settled":
		e.Kind, e.Outcome, e.Words = agent.Stopped, session.Completed, payload.Get("text").Str
		switch payload.Get("stopReason").Str {
		case "aborted":
			e.Outcome = session.Cancelled
		case "error":
			e.Outcome, e.Words = session.Failed, payload.Get("error").Str
			if limited.MatchString(e.Words) {
				e.Outcome = session.RateLimited
			}
		}
	case "closed":
		e.Kind = agent.Exited
	}
	return e
}

// dialogReason sorts the dialogs of a turn as Pi does for its own status.
func dialogReason(payload gjson.Result) session.Reason {
	switch {
	case !payload.Get("inTurn").Bool():
		return session.Dialog
	case payload.Get("kind").Str == "confirm":
		return session.Permission
	default:
		return session.Question
	}
}
