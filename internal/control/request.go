package control

import (
	"context"
	"errors"

	"whowaits/internal/auth"
	"whowaits/internal/session"
)

// Request is something that only the machine which holds a session can do to it.
type Request struct {
	Verb       string        `json:"Verb"`
	SessionID  string        `json:"SessionID"`
	DeviceID   string        `json:"DeviceID"`
	DeviceName string        `json:"DeviceName"` // who wants it
	Answer     AnswerRequest `json:"Request"`    // of an answer
	Text       string        `json:"Text"`       // of a reply
}

// The verbs of an Request.
const (
	answering = "answer"
	replying  = "reply"
	focusing  = "focus"
	seeing    = "seen"
)

// Relay has another machine's desk carry out an errand, at most once, and returns that desk's result.
type Relay interface {
	Send(ctx context.Context, to session.Machine, e Request) (session.Act, error)
}

// Answer applies a request to exactly the ask that it names, once.
func (d *Controller) Answer(ctx context.Context, by auth.Device, sessionID string, r AnswerRequest) (session.Act, error) {
	return d.route(ctx, Request{Verb: answering, SessionID: sessionID, DeviceID: by.ID, DeviceName: by.Name, Answer: r})
}

// Reply sends text to a session as its next prompt.
func (d *Controller) Reply(ctx context.Context, by auth.Device, sessionID, text string) (session.Act, error) {
	return d.route(ctx, Request{Verb: replying, SessionID: sessionID, DeviceID: by.ID, DeviceName: by.Name, Text: text})
}

// Focus brings a session's terminal to the front, on the machine that it runs on.
func (d *Controller) Focus(ctx context.Context, sessionID string) error {
	_, err := d.route(ctx, Request{Verb: focusing, SessionID: sessionID})
	return err
}

// Seen marks a session's result as looked at, on every machine that shows it, and
// reports whether any holds the session.
func (d *Controller) Seen(ctx context.Context, sessionID string) (held bool, err error) {
	row, machines := d.Hub.Row(sessionID), d.Hub.UnseenElsewhere(sessionID)
	if row != nil && row.Remote && row.Status == session.Unknown { // its machine may be out of reach, with a result
		machines = append(machines, row.Machine)
	}
	for _, machine := range machines {
		_, failure := d.Relay.Send(ctx, machine, Request{Verb: seeing, SessionID: sessionID})
		err = errors.Join(err, failure)
	}
	return d.Hub.Seen(sessionID) || row != nil, err
}

func (d *Controller) route(ctx context.Context, e Request) (session.Act, error) {
	if row := d.Hub.Row(e.SessionID); row != nil && row.Remote {
		return d.Relay.Send(ctx, row.Machine, e)
	}
	return d.Carry(ctx, e)
}

// Carry does an errand on this machine. It never passes one on.
func (d *Controller) Carry(ctx context.Context, e Request) (session.Act, error) {
	switch by := (auth.Device{ID: e.DeviceID, Name: e.DeviceName}); e.Verb {
	case answering:
		return d.answer(ctx, by, e.SessionID, e.Answer)
	case replying:
		return d.reply(ctx, by, e.SessionID, e.Text)
	case focusing:
		return session.Act{}, d.focus(ctx, e.SessionID)
	case seeing:
		d.Hub.Seen(e.SessionID)
		return session.Act{}, nil
	default:
		return session.Act{}, session.Refuse(session.Conflict, "older_machine", "whowaits on %s is too old to do this; upgrade it", d.Hub.Machine.Name)
	}
}
