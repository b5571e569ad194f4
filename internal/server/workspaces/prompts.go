package workspaces

import (
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/control/host"
	"whowaits/internal/session"
)

// longestDeadline keeps a deadline from overflowing.
const longestDeadline = 100 * 365 * 24 * time.Hour

func (a *API) prompt(c call) (any, error) {
	var in struct {
		Prompt     []json.RawMessage `json:"prompt"`
		DeadlineMS any               `json:"deadlineMs"`
	}
	if err := readJSON(c.Request, &in, ""); err != nil {
		return nil, err
	}
	if len(in.Prompt) == 0 || slices.ContainsFunc(in.Prompt, func(block json.RawMessage) bool { return gjson.GetBytes(block, "type").Str == "" }) {
		return nil, session.Refuse(session.Invalid, "", `prompt must be a list of content blocks, such as [{"type":"text","text":"Hello"}]`)
	}
	ms, _ := in.DeadlineMS.(float64)
	if in.DeadlineMS != nil && (ms < 1 || ms != math.Trunc(ms)) {
		return nil, session.Refuse(session.Invalid, "invalid_deadline_ms", "deadlineMs must be a whole number of milliseconds, from 1")
	}
	receipt, err := a.Control.Prompt(c.Context(), c.device, c.id, c.client, in.Prompt, time.Duration(min(ms*float64(time.Millisecond), float64(longestDeadline))))
	return withStatus{http.StatusAccepted, map[string]any{"promptId": receipt.PromptID, "lastEventId": receipt.LastEventID, "eventEpoch": receipt.Epoch}}, err
}

func (a *API) pendingPrompts(c call) (any, error) {
	type row struct {
		PromptID   string       `json:"promptId"`
		Text       string       `json:"text"`
		QueuedAt   session.Time `json:"queuedAt"`
		State      string       `json:"state"`
		Originator string       `json:"originatorClientId,omitempty"`
	}
	state, err := a.Host.Status(c.id)
	rows := make([]row, len(state.Prompts))
	for i, p := range state.Prompts {
		rows[i] = row{p.ID, p.Text, p.QueuedAt, "queued", p.Client}
		if p.Running {
			rows[i].State = "running"
		}
	}
	return map[string]any{"pendingPrompts": rows}, err
}

func (a *API) removePrompt(c call) (any, error) {
	removed, err := a.Control.Withdraw(c.Context(), c.device, c.id, c.PathValue("prompt"), c.client)
	return map[string]bool{"removed": removed}, err
}

func (a *API) cancelTurn(c call) (any, error) {
	return noContent, a.Control.Stop(c.Context(), c.device, c.id, c.client)
}

func (a *API) vote(c call) (any, error) {
	var in struct {
		Outcome struct {
			Outcome  string `json:"outcome"`
			OptionID string `json:"optionId"`
		} `json:"outcome"`
		Answers map[string]string `json:"answers"`
	}
	if err := readJSON(c.Request, &in, ""); err != nil {
		return nil, err
	}
	vote := host.Vote{Client: c.client}
	if in.Outcome.Outcome == "selected" && in.Outcome.OptionID != "" {
		vote.OptionID, vote.Answers = in.Outcome.OptionID, in.Answers
	} else if in.Outcome.Outcome != "cancelled" {
		return nil, session.Refuse(session.Invalid, "", `outcome must be {"outcome":"selected","optionId":…} or {"outcome":"cancelled"}`)
	}
	return struct{}{}, a.Control.Vote(c.Context(), c.device, c.id, c.PathValue("request"), vote)
}
