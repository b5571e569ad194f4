package workspaces

import (
	"encoding/json"
	"strconv"

	"github.com/tidwall/gjson"

	"whowaits/internal/control/host"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// summary is a session's status, and the start of its row in a list.
type summary struct {
	SessionID       string  `json:"sessionId"`
	WorkspaceCwd    string  `json:"workspaceCwd"`
	CreatedAt       isoTime `json:"createdAt"`
	ClientCount     int     `json:"clientCount"`
	HasActivePrompt bool    `json:"hasActivePrompt"`

	UpdatedAt       isoTime `json:"updatedAt,omitzero"`
	DisplayName     string  `json:"displayName,omitempty"`
	TitleSource     string  `json:"titleSource,omitempty"` // manual or auto
	SourceType      string  `json:"sourceType,omitempty"`
	SourceID        string  `json:"sourceId,omitempty"`
	ParentSessionID string  `json:"parentSessionId,omitempty"`
	Agent           string  `json:"agent,omitempty"` // our addition: the agent that hosts it

	*liveSummary // nil unless the session is live
}

type liveSummary struct {
	ActiveWorkState          string        `json:"activeWorkState"`
	IsWaitingForPermission   bool          `json:"isWaitingForPermission"`
	IsWaitingForUserQuestion bool          `json:"isWaitingForUserQuestion"`
	PendingInteractionCount  int           `json:"pendingInteractionCount"`
	PendingInteractions      []interaction `json:"pendingInteractions"`
	HasTurnError             bool          `json:"hasTurnError"`
	TurnError                *host.Failure `json:"turnError,omitempty"`
}

type interaction struct {
	RequestID string                     `json:"requestId"`
	Kind      string                     `json:"kind"`
	CreatedAt isoTime                    `json:"createdAt"`
	Action    map[string]json.RawMessage `json:"action,omitzero"`
	Title     string                     `json:"title,omitempty"`
	Questions []map[string]any           `json:"questions,omitempty"`
	Options   []interactionOption        `json:"options"`
}

type interactionOption struct {
	ID   string `json:"optionId"`
	Name string `json:"label"`
	Kind string `json:"kind"`
}

// hostedSummary describes a live session.
func hostedSummary(s host.State) summary {
	out := summary{
		SessionID: s.ID, WorkspaceCwd: s.Directory, CreatedAt: isoTime(s.CreatedAt), ClientCount: s.Clients, HasActivePrompt: s.Active,
		UpdatedAt: isoTime(s.UpdatedAt), DisplayName: s.Name, SourceType: s.SourceType, SourceID: s.SourceID, Agent: s.Agent,
		liveSummary: &liveSummary{
			ActiveWorkState: "idle", IsWaitingForPermission: s.WaitingForPermission, IsWaitingForUserQuestion: s.WaitingForQuestion,
			PendingInteractionCount: len(s.Asks), PendingInteractions: wire.List(s.Asks, interactionOf),
			HasTurnError: s.TurnError != nil, TurnError: s.TurnError,
		},
	}
	if s.Active {
		out.ActiveWorkState = "active"
	}
	if s.NamedByUser {
		out.TitleSource = "manual"
	} else if s.Name != "" {
		out.TitleSource = "auto"
	}
	return out
}

func interactionOf(ask *host.Ask) interaction {
	out := interaction{RequestID: ask.ID, Kind: "permission", CreatedAt: isoTime(ask.CreatedAt)}
	out.Options = wire.List(ask.Options, func(o host.Option) interactionOption { return interactionOption(o) })
	call := gjson.ParseBytes(ask.ToolCall)
	if len(ask.Questions) > 0 {
		out.Kind, out.Title = "user_question", call.Get("title").Str
		for i, q := range ask.Questions {
			options := wire.List(q.Options, func(o session.QueryOption) map[string]string {
				return map[string]string{"label": o.Label, "description": o.Description}
			})
			out.Questions = append(out.Questions, map[string]any{
				"answerKey": strconv.Itoa(i), "header": q.Header, "question": q.Text, "multiSelect": q.Multiple, "options": options,
			})
		}
		return out
	}
	out.Action = map[string]json.RawMessage{}
	for name, from := range map[string]string{"type": "kind", "title": "title", "content": "content", "locations": "locations", "input": "rawInput"} {
		if field := call.Get(from); field.Exists() {
			out.Action[name] = json.RawMessage(field.Raw)
		}
	}
	return out
}
