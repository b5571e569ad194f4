package control

import (
	"context"
	"errors"
	"slices"
	"sync"

	"whowaits/internal/auth"
	"whowaits/internal/session"
)

// Request is something that only the machine which holds a session can do to it.
type Request struct {
	Verb       string        `json:"Verb"`
	SessionID  string        `json:"SessionID"`
	DeviceID   string        `json:"DeviceID"`
	DeviceName string        `json:"DeviceName"` // who wants it
	Answer     AnswerRequest `json:"Request"`
	ReplyRequest
}

// ReplyRequest is a reply as a caller gives it.
type ReplyRequest struct {
	Text string `json:"Text"`
	// ID, unless empty, makes a repeat of the request get the first one's result.
	ID string `json:"RequestID,omitempty"`
	// Queue lets a hosted session take the text while it waits for an answer.
	Queue bool `json:"Queue,omitempty"`
}

// The verbs of a Request.
const (
	answering = "answer"
	replying  = "reply"
	focusing  = "focus"
	seeing    = "seen"
)

// Relay has another machine carry out a request, at most once, and returns its result.
type Relay interface {
	Send(ctx context.Context, to session.Machine, r Request) (session.Act, error)
}

// Answer applies a request to exactly the ask that it names, once.
func (c *Controller) Answer(ctx context.Context, by auth.Device, sessionID string, r AnswerRequest) (session.Act, error) {
	return c.route(ctx, by, Request{Verb: answering, SessionID: sessionID, Answer: r})
}

// Reply sends text to a session as its next prompt.
func (c *Controller) Reply(ctx context.Context, by auth.Device, sessionID string, r ReplyRequest) (session.Act, error) {
	return c.route(ctx, by, Request{Verb: replying, SessionID: sessionID, ReplyRequest: r})
}

// Focus brings a session's terminal to the front, on the machine that it runs on.
func (c *Controller) Focus(ctx context.Context, by auth.Device, sessionID string) error {
	_, err := c.route(ctx, by, Request{Verb: focusing, SessionID: sessionID})
	return err
}

// Seen marks a session's result as looked at, on every machine that shows it, and
// reports whether any holds the session.
func (c *Controller) Seen(ctx context.Context, sessionID string) (held bool, err error) {
	row, machines := c.Hub.Row(sessionID), c.Hub.UnseenElsewhere(sessionID)
	if row != nil && row.Remote && row.Status == session.Unknown { // its machine may be out of reach, with a result
		machines = append(machines, row.Machine)
	}
	for _, machine := range machines {
		_, failure := c.Relay.Send(ctx, machine, Request{Verb: seeing, SessionID: sessionID})
		err = errors.Join(err, failure)
	}
	return c.Hub.Seen(sessionID) || row != nil, err
}

func (c *Controller) route(ctx context.Context, by auth.Device, r Request) (session.Act, error) {
	if !by.Role.Allows(auth.Operator) {
		return session.Act{}, errReadOnly
	}
	r.DeviceID, r.DeviceName = by.ID, by.Name
	if row := c.Hub.Row(r.SessionID); row != nil && row.Remote {
		return c.Relay.Send(ctx, row.Machine, r)
	}
	return c.Execute(ctx, r)
}

// Execute does a request on this machine, and never passes one on. The machine that
// took it from the device has checked the role.
func (c *Controller) Execute(ctx context.Context, r Request) (session.Act, error) {
	switch by := (auth.Device{ID: r.DeviceID, Name: r.DeviceName, Role: auth.Operator}); r.Verb {
	case answering:
		return c.apply(ctx, by, func() (session.Act, error) { return c.answer(ctx, r.SessionID, r.Answer) })
	case replying:
		return c.replies.once(r, func() (session.Act, error) {
			return c.apply(ctx, by, func() (session.Act, error) { return c.reply(ctx, r.SessionID, r.ReplyRequest) })
		})
	case focusing:
		return session.Act{}, c.focus(ctx, r.SessionID)
	case seeing:
		c.Hub.Seen(r.SessionID)
		return session.Act{}, nil
	case dismissing:
		_, err := c.Hub.Dismiss(r.SessionID)
		return session.Act{}, err
	default:
		return session.Act{}, session.Refuse(session.Conflict, "older_machine", "whowaits on %s is too old to do this; upgrade it", c.Hub.Machine.Name)
	}
}

// keptResults is how many replies are remembered by their request's id.
const keptResults = 1024

// results are those of the latest requests that had an id.
type results struct {
	mu  sync.Mutex
	all []result
}

type result struct {
	key [3]string
	get func() (session.Act, error)
}

// once calls do, unless r has come before. Then it waits for the first one's result.
func (rs *results) once(r Request, do func() (session.Act, error)) (session.Act, error) {
	if r.ID == "" {
		return do()
	}
	first := result{[3]string{r.DeviceID, r.SessionID, r.ID}, sync.OnceValues(do)}
	rs.mu.Lock()
	if i := slices.IndexFunc(rs.all, func(old result) bool { return old.key == first.key }); i >= 0 {
		first = rs.all[i]
	} else {
		rs.all = append(rs.all[max(len(rs.all)+1-keptResults, 0):], first)
	}
	rs.mu.Unlock()
	return first.get()
}
