package api

import (
	"context"
	"net/http"
	"strconv"

	"whowaits/internal/control"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// liveDetail is how much of an ask's detail a live row carries, in characters.
const liveDetail = 2000

func (a *API) registerAsks() {
	route(a, http.MethodGet, "/api/agents/{id}/asks", "listAsks", "Read a session's open asks in full", a.listAsks)
	route(a, http.MethodPost, "/api/agents/{id}/answer", "answer", "Answer one ask; 409 stale_ask if it is no longer open", a.answer)
	route(a, http.MethodPost, "/api/agents/{id}/reply", "reply", "Send text; 409 dialog_open while the session waits for an answer", a.sendReply)
	route(a, http.MethodGet, "/api/agents/{id}/answers", "listAnswers", "Page through who answered or replied what", a.listActs)
	route(a, http.MethodPost, "/api/agents/{id}/focus", "focus", "Bring the session's tmux or Herdr pane to the front",
		func(ctx context.Context, in *SessionPath) (*struct{}, error) {
			return &struct{}{}, a.Control.Focus(ctx, deviceOf(ctx), in.ID)
		})
}

// askOf gives an ask with at most detail characters of its detail.
func askOf(ask *session.Ask, answerable bool, detail int) wire.Ask {
	out := wire.Ask{
		ID: ask.ID, Kind: string(ask.Kind), Summary: ask.Summary, Options: []wire.AskOption{}, Answerable: answerable,
		Subagent: ask.Subagent, Detail: session.Cut(ask.Detail, detail), Action: ask.Action,
	}
	if detail == liveDetail {
		out.Action = ask.Action.Brief()
	}
	out.DetailCut = out.Detail != ask.Detail
	labels := ask.Options
	for _, q := range ask.Questions {
		question := wire.AskQuestion{Text: q.Text, Header: q.Header, Multiple: q.Multiple, Options: []wire.QuestionOption{}}
		labels = nil
		for _, o := range q.Options {
			question.Options = append(question.Options, wire.QuestionOption(o))
			if len(ask.Questions) == 1 {
				labels = append(labels, o.Label)
			}
		}
		out.Questions = append(out.Questions, question)
	}
	if len(ask.Questions) == 0 && len(ask.Choices) > 0 {
		for _, c := range ask.Choices {
			option := wire.AskOption{ID: c.ID, Label: c.Label, Decision: string(session.Denied), Lasting: c.Lasting}
			if c.Allows {
				option.Decision = string(session.Allowed)
			}
			out.Options = append(out.Options, option)
		}
		return out
	}
	for i, label := range labels {
		out.Options = append(out.Options, wire.AskOption{ID: strconv.Itoa(i), Label: label, Decision: string(session.Allowed)})
	}
	return out
}

func (a *API) listAsks(_ context.Context, in *SessionPath) (*reply[wire.AskList], error) {
	out := wire.AskList{Asks: []wire.Ask{}}
	if row := a.Hub.Row(in.ID); row != nil {
		out.Asks = append(out.Asks, asksOf(row, session.MaxAskDetail)...)
	}
	return &reply[wire.AskList]{out}, nil
}

type answerInput struct {
	SessionPath
	Body wire.AnswerRequest
}

func (a *API) answer(ctx context.Context, in *answerInput) (*reply[wire.Act], error) {
	request := control.AnswerRequest{
		AskID: in.Body.AskID, Allow: in.Body.Decision == string(session.Allowed), OptionID: in.Body.OptionID,
		Answers: map[string][]string{}, Message: in.Body.Message,
	}
	for question, picks := range in.Body.Answers {
		request.Answers[question] = picks
	}
	act, err := a.Control.Answer(ctx, deviceOf(ctx), in.ID, request)
	return &reply[wire.Act]{actOf(&act)}, err
}

type replyInput struct {
	SessionPath
	Body wire.ReplyRequest
}

func (a *API) sendReply(ctx context.Context, in *replyInput) (*reply[wire.Act], error) {
	act, err := a.Control.Reply(ctx, deviceOf(ctx), in.ID, control.ReplyRequest{Text: in.Body.Text, ID: in.Body.RequestID, Queue: in.Body.Queue})
	return &reply[wire.Act]{actOf(&act)}, err
}

func actOf(act *session.Act) wire.Act {
	return wire.Act{
		TS: act.At.Seconds(), Decision: string(act.Decision), Device: act.DeviceName, DeviceID: act.DeviceID,
		AskID: act.AskID, Summary: act.Summary, Text: act.Text,
	}
}

type actsInput struct {
	SessionPath
	Paging
	All bool `query:"all" doc:"Also who started, stopped or closed it, or withdrew a prompt"`
}

func (a *API) listActs(ctx context.Context, in *actsInput) (*reply[wire.ActPage], error) {
	limit, err := in.limit(100, 500)
	if err != nil {
		return nil, err
	}
	before, ok := parseSeconds(in.Before)
	if !ok && in.Before != "" {
		return nil, errBadCursor
	}
	only := []session.Decision{session.Allowed, session.Denied, session.Replied}
	if in.All {
		only = nil
	}
	acts, err := a.Store.Acts(ctx, session.Clean(in.ID), before, limit+1, only...)
	out := wire.ActPage{Answers: make([]wire.Act, min(len(acts), limit))}
	for i := range out.Answers {
		out.Answers[i] = actOf(&acts[i])
	}
	if len(acts) > limit {
		out.Next = new(formatSeconds(acts[limit-1].At))
	}
	return &reply[wire.ActPage]{out}, err
}
