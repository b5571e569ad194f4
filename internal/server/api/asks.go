package api

import (
	"context"
	"strconv"

	"whowaits/internal/control"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// liveDetail is how much of an ask's detail a live row carries, in characters.
const liveDetail = 2000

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
		options := wire.List(q.Options, func(o session.QueryOption) wire.QuestionOption { return wire.QuestionOption(o) })
		out.Questions = append(out.Questions, wire.AskQuestion{Text: q.Text, Header: q.Header, Multiple: q.Multiple, Options: options})
		labels = nil
		if len(ask.Questions) == 1 {
			labels = wire.List(q.Options, func(o session.QueryOption) string { return o.Label })
		}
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

func (a *API) listAsks(_ context.Context, in *IDPath) (*wire.AskList, error) {
	out := wire.AskList{Asks: []wire.Ask{}}
	if row := a.Hub.Row(in.ID); row != nil {
		out.Asks = append(out.Asks, asksOf(row, session.MaxAskDetail)...)
	}
	return &out, nil
}

type answerInput struct {
	IDPath
	Body wire.AnswerRequest
}

func (a *API) answer(ctx context.Context, in *answerInput) (*wire.Act, error) {
	request := control.AnswerRequest{
		AskID: in.Body.AskID, Allow: in.Body.Decision == string(session.Allowed), OptionID: in.Body.OptionID,
		Answers: map[string][]string{}, Message: in.Body.Message,
	}
	for question, picks := range in.Body.Answers {
		request.Answers[question] = picks
	}
	act, err := a.Control.Answer(ctx, deviceOf(ctx), in.ID, request)
	return new(actOf(act)), err
}

type replyInput struct {
	IDPath
	Body wire.ReplyRequest
}

func (a *API) sendReply(ctx context.Context, in *replyInput) (*wire.Act, error) {
	act, err := a.Control.Reply(ctx, deviceOf(ctx), in.ID, control.ReplyRequest{
		Text: in.Body.Text, ID: in.Body.RequestID, Queue: in.Body.Queue, NotBefore: session.Time(1000 * in.Body.NotBefore),
	})
	return new(actOf(act)), err
}

func (a *API) focus(ctx context.Context, in *IDPath) error {
	return a.Control.Focus(ctx, deviceOf(ctx), in.ID)
}

func actOf(act session.Act) wire.Act {
	return wire.Act{
		TS: act.At.Seconds(), Decision: string(act.Decision), Device: act.DeviceName, DeviceID: act.DeviceID,
		AskID: act.AskID, Summary: act.Summary, Text: act.Text, Queued: act.Queued,
	}
}

type actsInput struct {
	IDPath
	Paging
	All bool `query:"all" doc:"Also who started, stopped or closed it, withdrew a prompt or changed its settings"`
}

func (a *API) listActs(ctx context.Context, in *actsInput) (*wire.ActPage, error) {
	limit, err := in.limit(100, 500)
	if err != nil {
		return nil, err
	}
	before, ok := parseSeconds(in.Before)
	if !ok && in.Before != "" {
		return nil, errBadCursor
	}
	only := []session.Decision{session.Allowed, session.Denied, session.Replied, session.Pressed}
	if in.All {
		only = nil
	}
	acts, err := a.Store.Acts(ctx, session.Clean(in.ID), before, limit+1, only...)
	acts, next := cutPage(acts, limit, func(last session.Act) string { return formatSeconds(last.At) })
	return &wire.ActPage{Answers: wire.List(acts, actOf), Next: next}, err
}
