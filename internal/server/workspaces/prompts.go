package workspaces

import (
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/control/host"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// longestDeadline keeps a deadline from overflowing.
const longestDeadline = 100 * 365 * 24 * time.Hour

func (a *API) prompt(w http.ResponseWriter, c call) error {
	var in struct {
		Prompt     []json.RawMessage `json:"prompt"`
		DeadlineMS any               `json:"deadlineMs"`
	}
	if err := readJSON(c.Request, &in, ""); err != nil {
		return err
	}
	if len(in.Prompt) == 0 || slices.ContainsFunc(in.Prompt, func(block json.RawMessage) bool { return gjson.GetBytes(block, "type").Str == "" }) {
		return session.Refuse(session.Invalid, "", `prompt must be a list of content blocks, such as [{"type":"text","text":"Hello"}]`)
	}
	ms, _ := in.DeadlineMS.(float64)
	if in.DeadlineMS != nil && (ms < 1 || ms != math.Trunc(ms)) {
		return session.Refuse(session.Invalid, "invalid_deadline_ms", "deadlineMs must be a whole number of milliseconds, from 1")
	}
	receipt, err := a.Control.Prompt(c.Context(), c.device, c.id, c.client, in.Prompt, time.Duration(min(ms*float64(time.Millisecond), float64(longestDeadline))))
	if err == nil {
		wire.WriteJSON(w, http.StatusAccepted, map[string]any{"promptId": receipt.PromptID, "lastEventId": receipt.LastEventID, "eventEpoch": receipt.Epoch})
	}
	return err
}

func (a *API) pendingPrompts(w http.ResponseWriter, c call) error {
	type row struct {
		PromptID   string       `json:"promptId"`
		Text       string       `json:"text"`
		QueuedAt   session.Time `json:"queuedAt"`
		State      string       `json:"state"`
		Originator string       `json:"originatorClientId,omitempty"`
	}
	state, err := a.Host.Status(c.id)
	if err != nil {
		return err
	}
	rows := make([]row, len(state.Prompts))
	for i, p := range state.Prompts {
		rows[i] = (row{p.ID, p.Text, p.QueuedAt, "queued", p.Client})
		if p.Running {
			rows[i].State = "running"
		}
	}
	wire.WriteJSON(w, http.StatusOK, map[string]any{"pendingPrompts": rows})
	return nil
}

func (a *API) removePrompt(w http.ResponseWriter, c call) error {
	removed, err := a.Control.Withdraw(c.Context(), c.device, c.id, c.PathValue("prompt"), c.client)
	if err == nil {
		wire.WriteJSON(w, http.StatusOK, map[string]bool{"removed": removed})
	}
	return err
}

func (a *API) cancelTurn(w http.ResponseWriter, c call) error {
	return noContent(w, a.Control.Stop(c.Context(), c.device, c.id, c.client))
}

func (a *API) vote(w http.ResponseWriter, c call) error {
	var in struct {
		Outcome struct {
			Outcome  string `json:"outcome"`
			OptionID string `json:"optionId"`
		} `json:"outcome"`
		Answers map[string]string `json:"answers"`
	}
	if err := readJSON(c.Request, &in, ""); err != nil {
		return err
	}
	vote := host.Vote{Client: c.client}
	if in.Outcome.Outcome == "selected" && in.Outcome.OptionID != "" {
		vote.OptionID, vote.Answers = in.Outcome.OptionID, in.Answers
	} else if in.Outcome.Outcome != "cancelled" {
		return session.Refuse(session.Invalid, "", `outcome must be {"outcome":"selected","optionId":…} or {"outcome":"cancelled"}`)
	}
	err := a.Control.Vote(c.Context(), c.device, c.id, c.PathValue("request"), vote)
	if err == nil {
		wire.WriteJSON(w, http.StatusOK, struct{}{})
	}
	return err
}
