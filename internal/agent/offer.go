package agent

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

const (
	// AskEvent is the hook event that may wait for an answer.
	AskEvent = "PermissionRequest"
	// AskTime is how long agents are told to give that hook.
	AskTime = 24 * time.Hour
	// StopEvent is the hook event that may wait for a reply.
	StopEvent = "Stop"
	// AwaitFlag tells that hook that it has been given AskTime. One that was set up without it would be killed as it waits.
	AwaitFlag = "--may-wait"
)

// Offer is an ask that a hook or plugin can answer.
type Offer struct {
	Detail    string
	Action    *session.Action
	Choices   []session.Choice
	Questions []session.Query
	// Reply returns what to write to the agent, as JSON, for an answer.
	Reply func(session.Answer) any
}

// Followup is a finished turn whose hook can make the agent go on.
type Followup struct {
	// Reply returns what to write to the agent, as JSON, for the user's text.
	Reply func(text string) any
	// Limit is how many replies in a row the agent takes, with no tool call between them.
	Limit int
	// Queued reports whether input that came after a moment waits for the hook to end.
	Queued func(since session.Time) bool
}

// HookOffer returns the offer for an AskEvent in the form that Claude Code set.
func (t Tools) HookOffer(payload gjson.Result) *Offer {
	o := t.Offer(payload.Get("tool_name").Str, payload.Get("tool_input"))
	o.Reply = func(a session.Answer) any { return Decision(a, nil) }
	return o
}

// Offer returns the Detail and Action for a call. Only an input in the form that its
// tool is known to take is put in other words: any other is shown as it is.
func (t Tools) Offer(tool string, input gjson.Result) *Offer {
	a := t.Call("", tool, input.Raw).Action
	o := &Offer{Action: a, Detail: indent(input.Raw)}
	known := func(name string) bool { return slices.Contains(a.Fields, name) && input.Get(name).Type == gjson.String }
	if t[tool] != "" && slices.ContainsFunc([]string{"command", "plan", "file_path"}, known) || slices.Contains(plainKinds, a.Kind) {
		o.Detail = Detail(a, input.Raw)
	}
	return o
}

// Decision returns what an AskEvent's hook prints. An allowed call runs with input,
// unless that is nil, and makes these changes to the agent's permissions.
func Decision(a session.Answer, input map[string]any, permissions ...json.RawMessage) any {
	decision := map[string]any{"behavior": "allow"}
	switch {
	case a.Interrupt:
		decision["behavior"], decision["message"], decision["interrupt"] = "deny", "The user stopped this turn.", true
	case !a.Allow:
		decision["behavior"], decision["message"] = "deny", cmp.Or(a.Message, "The user denied this.")
	case input != nil:
		decision["updatedInput"] = input
	}
	if a.Allow && len(permissions) > 0 {
		decision["updatedPermissions"] = permissions
	}
	return map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": AskEvent, "decision": decision}}
}

// Members returns an object's members, each of which encodes as it was written.
func Members(object gjson.Result) map[string]any {
	members := map[string]any{}
	for key, value := range object.ForEach {
		members[key.Str] = json.RawMessage(value.Raw)
	}
	return members
}

// Queries reads a list of questions, in the form that the agents share.
func Queries(questions gjson.Result) (all []session.Query) {
	for _, q := range questions.Array() {
		query := session.Query{
			Text: q.Get("question").Str, Header: q.Get("header").Str, Multiple: q.Get("multiSelect").Bool() || q.Get("multiple").Bool(),
		}
		for _, option := range q.Get("options").Array() {
			description := strings.TrimSpace(option.Get("description").Str + "\n" + option.Get("preview").Str)
			query.Options = append(query.Options, session.QueryOption{Label: option.Get("label").Str, Description: description})
		}
		all = append(all, query)
	}
	return all
}
