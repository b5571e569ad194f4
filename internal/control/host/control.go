package host

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// describe says what a asks, for the Board. call is the one that it is about.
func (a *Ask) describe(call *session.Message) {
	a.brief = session.Ask{ID: a.ID, Kind: session.Permission, Summary: session.Summarize(call), At: a.CreatedAt, Action: call.Action.Bounded()}
	for _, o := range a.Options {
		a.brief.Choices = append(a.brief.Choices, session.Choice{
			ID: o.ID, Label: session.Excerpt(o.Name, session.TitleLength),
			Allows: !strings.HasPrefix(o.Kind, "reject"), Lasting: o.Kind != "allow_once" && o.Kind != "reject_once",
		})
	}
	for _, q := range a.Questions {
		query := session.Query{Text: session.Clean(q.Text), Header: session.Clean(q.Header), Multiple: q.MultiSelect}
		for _, c := range q.Choices {
			query.Options = append(query.Options, session.QueryOption{Label: session.Clean(c.Label), Description: session.Clean(c.Description)})
		}
		a.brief.Questions = append(a.brief.Questions, query)
	}
	if len(a.Questions) > 0 {
		a.brief.Kind, a.brief.Summary = session.Question, session.Excerpt(a.Questions[0].Text, session.SummaryLength)
		a.brief.Action = &session.Action{Kind: session.ActionQuestion, Summary: a.brief.Summary}
	} else {
		a.brief.Detail = detailOf(gjson.ParseBytes(a.ToolCall), gjson.Parse(call.Input))
	}
}

// detailOf returns all that a call would do: its diffs or its input, which may have
// come in an earlier update, or else what its title says.
func detailOf(call, input gjson.Result) string {
	var parts []string
	for _, c := range call.Get(`content.#(type=="diff")#`).Array() {
		path := c.Get("path").Str
		parts = append(parts, udiff.Unified(path, path, c.Get("oldText").Str, c.Get("newText").Str))
	}
	command := input.Get("command")
	if command.Type == gjson.String {
		parts = append(parts, command.Str)
	}
	if len(parts) == 0 || command.Exists() {
		for key, value := range input.ForEach {
			if key.Str != "command" || command.Type != gjson.String {
				parts = append(parts, key.Str+": "+value.String())
			}
		}
	}
	if len(parts) == 0 {
		parts = append(parts, call.Get("title").Str)
	}
	return session.Clean(strings.Join(parts, "\n"))
}

// offersLocked returns the open asks that are short enough to be read and answered from the Board.
func (s *hosted) offersLocked() (asks []session.Ask) {
	for _, ask := range s.asks {
		if len(ask.brief.Detail) <= session.MaxAskDetail {
			asks = append(asks, ask.brief)
		}
	}
	return asks
}

// Source takes answers and replies to hosted sessions, as to any other source.
type Source struct {
	Host *Host
}

// Answer implements session.Answerer.
func (d Source) Answer(_ context.Context, w session.Observation, a session.Answer) error {
	vote := Vote{OptionID: a.Choice.ID, Answers: map[string]string{}}
	for i, picks := range a.Picks {
		vote.Answers[strconv.Itoa(i)] = strings.Join(picks, ", ")
	}
	if a.Allow && vote.OptionID == "" {
		return session.Refuse(session.Invalid, "invalid_answer", "the agent offers no way to allow this")
	}
	_, err := d.Host.Answer(w.SessionID, a.Ask.ID, vote)
	if refusal, ok := errors.AsType[*session.Refusal](err); ok && refusal.Kind == session.Missing || errors.Is(err, session.ErrNotFound) {
		return session.ErrStaleAsk
	}
	return err
}

// Reply implements session.Replier. The text waits its turn, and answers no ask.
func (d Source) Reply(_ context.Context, w session.Observation, text string) error {
	_, err := d.Host.Prompt(w.SessionID, "", TextPrompt(text), 0)
	return err
}

// act returns the record of a vote on a, less who gave it.
func (a *Ask) act(sessionID string, v Vote) session.Act {
	act := session.Act{SessionID: sessionID, Decision: session.Denied, AskID: a.ID, Summary: a.brief.Summary}
	for _, c := range a.brief.Choices {
		if c.ID == v.OptionID {
			act.Text = c.Label
			if c.Allows {
				act.Decision = session.Allowed
			}
		}
	}
	var answers []string
	for _, q := range a.Questions {
		answers = append(answers, v.Answers[q.Key])
	}
	if len(answers) > 0 && act.Decision == session.Allowed {
		act.Text = session.Excerpt(strings.Join(answers, "; "), session.SummaryLength)
	}
	return act
}
