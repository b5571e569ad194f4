package api

import (
	"cmp"
	"context"
	"strconv"
	"unicode/utf8"

	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
	"whowaits/internal/session/redact"
)

type messagesInput struct {
	IDPath
	Paging
	Order     string `query:"order" enum:"oldest,newest" default:"oldest" doc:"Which message comes first"`
	After     int    `query:"after" minimum:"0" doc:"Only messages with a higher id"`
	From      int    `query:"from" minimum:"0" doc:"Only messages from this id on. With the same until, it finds the message that has or had the id"`
	Until     int    `query:"until" minimum:"0" doc:"Unless 0, only messages up to this id"`
	Inherited bool   `query:"inherited" doc:"Include what a fork copied from its parent"`
}

var roles = map[session.Kind]string{
	session.Prompt: "user", session.Brief: "user", session.Reply: "assistant", session.Thinking: "assistant",
	session.Call: "tool", session.Result: "tool", session.Notice: "system", session.APIError: "system",
}

func (a *API) listMessages(ctx context.Context, in *messagesInput) (*wire.MessagePage, error) {
	limit, before, err := in.bySeq()
	if err != nil {
		return nil, err
	}
	a.catchUp(ctx)
	page, err := a.Store.Messages(ctx, store.MessageFilter{
		SessionID: in.ID, Limit: limit, NewestFirst: in.Order == "newest", Cursor: before,
		After: in.After, From: in.From, Until: in.Until, Inherited: in.Inherited, ByID: true,
	})
	if err != nil {
		return nil, err
	}
	out := wire.MessagePage{Messages: make([]wire.Message, len(page.Messages)), Edition: page.Edition}
	for i := range page.Messages {
		out.Messages[i] = messageOf(&page.Messages[i], page.Inherited)
	}
	if page.More {
		out.Next = new(strconv.Itoa(out.Messages[len(out.Messages)-1].ID))
	}
	return &out, nil
}

// messageOf takes the Seq of the last message that the session inherited.
func messageOf(m *session.Numbered, inherited int) wire.Message {
	return wire.Message{
		ID: m.ID, Role: roles[m.Kind], Kind: string(m.Kind), Text: m.Text, At: m.At.Seconds(),
		Tool: m.Tool, CallID: m.CallID, Input: m.Input, Delegates: m.Purpose == session.Delegating,
		Action: m.Action, Link: m.Link, IsError: m.Failed, Inherited: m.Seq <= inherited,
	}
}

const maxForks = 500

func (a *API) listForks(ctx context.Context, in *IDPath) (*wire.Forks, error) {
	connected := a.Hub.Connected()
	a.catchUp(ctx)
	forks, err := a.Store.Forks(ctx, in.ID, maxForks)
	return &wire.Forks{Sessions: a.sessions(forks, connected)}, err
}

type callsInput struct {
	IDPath
	Paging
}

func (a *API) listCalls(ctx context.Context, in *callsInput) (*wire.CallPage, error) {
	limit, before, err := in.bySeq()
	if err != nil {
		return nil, err
	}
	connected := a.Hub.Connected()[in.ID]
	a.catchUp(ctx)
	out := wire.CallPage{Calls: []wire.Call{}}
	of, more, err := a.Store.Calls(ctx, store.CallFilter{SessionID: in.ID, Limit: limit, Before: before},
		func(call, result *session.Numbered) { out.Calls = append(out.Calls, callOf(in.ID, call, result)) })
	if err != nil {
		return nil, err
	}
	out.Session = a.sessionOf(&of, connected)
	if more {
		out.Next = new(strconv.Itoa(out.Calls[len(out.Calls)-1].ID))
	}
	return &out, nil
}

func callOf(sessionID string, call, result *session.Numbered) wire.Call {
	out := wire.Call{
		ID: call.ID, SessionID: sessionID, Tool: call.Tool, StartedAt: wire.OrNull(call.At.Seconds()), OK: true,
		Arguments: wire.OrNull(redact.Cut(call.Input, 600)),
	}
	if result == nil {
		return out
	}
	out.Finished, out.OK, out.ResultChars = true, !result.Failed, new(cmp.Or(result.ResultChars, utf8.RuneCountInString(result.Text)))
	if call.At != 0 && result.At >= call.At {
		out.DurationMS = new(float64(result.At - call.At))
	}
	if result.Failed {
		out.Error = new(redact.Cut(result.Text, 300))
	}
	return out
}
