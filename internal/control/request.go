package control

import (
	"context"
	"encoding/json"
	"errors"
	"time"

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
	// Argument is that of any verb but answering and replying.
	Argument json.RawMessage `json:"Argument,omitempty"`
}

// The verbs of a Request.
const (
	answering = "answer"
	replying  = "reply"
	focusing  = "focus"
	seeing    = "seen"
)

// LongestStart bounds Execute for a request that starts an agent.
const LongestStart = 3 * time.Minute

// Longest returns how long Execute may take over r.
func (r *Request) Longest() time.Duration {
	if r.Verb == starting || r.Verb == removingWorktree || r.Verb == continuing {
		return LongestStart
	}
	return LongestRequest
}

// EndsWithCaller reports whether r is long work that changes nothing, and so is of no use once its caller has left.
func (r *Request) EndsWithCaller() bool { return r.Verb == readingGit }

// Execute does a request on this machine, and never passes one on. The machine that
// took it from the device has checked the role.
func (c *Controller) Execute(ctx context.Context, r Request) (result Result, err error) {
	switch by := (auth.Device{ID: r.DeviceID, Name: r.DeviceName, Role: auth.Operator}); r.Verb {
	case answering:
		result.Act, err = c.apply(ctx, by, func() (session.Act, error) { return c.answer(ctx, r.SessionID, r.Answer) })
	case replying:
		result.Act, err = c.replyOnce(ctx, by, r)
	case stopping:
		result, err = serve(ctx, by, r, c.endTurn)
	case listingQueue:
		result, err = serve(ctx, by, r, c.listQueue)
	case sendingHeld:
		result, err = serve(ctx, by, r, c.sendHeld)
	case removingQueued:
		result, err = serve(ctx, by, r, c.removeQueued)
	case closing:
		err = c.closeSession(ctx, by, r.SessionID)
	case switchingAway:
		return serve(ctx, by, r, c.setAway)
	case viewing:
		return serve(ctx, by, r, c.screen)
	case pressing:
		return serve(ctx, by, r, c.press)
	case readingGit:
		return serve(ctx, by, r, c.gitChanges)
	case starting:
		result, err = serve(ctx, by, r, c.start)
	case listingChoices:
		result, err = serve(ctx, by, r, c.startChoices)
	case removingWorktree:
		result, err = serve(ctx, by, r, c.removeWorktree)
	case focusing:
		err = c.focus(ctx, r.SessionID)
	case seeing:
		c.Hub.Seen(r.SessionID)
	case dismissing:
		_, err = c.Hub.Dismiss(r.SessionID)
	case snoozing:
		result, err = serve(ctx, by, r, c.snooze)
	case configuring:
		result, err = serve(ctx, by, r, c.configure)
	case continuing:
		result, err = serve(ctx, by, r, c.continueForOther)
	default:
		err = session.Refuse(session.Conflict, "older_machine", "whowaits on %s is too old to do this; upgrade it", c.Hub.Machine.Name)
	}
	return result, err
}

// Focus brings a session's terminal to the front, on the machine that it runs on.
func (c *Controller) Focus(ctx context.Context, by auth.Device, sessionID string) error {
	_, err := c.route(ctx, by, c.holder(sessionID), Request{Verb: focusing, SessionID: sessionID})
	return err
}

func (c *Controller) focus(ctx context.Context, sessionID string) error {
	ctx, cancel := context.WithTimeout(ctx, deliveryTime)
	defer cancel()
	return undelivered(c.terminals.Focus(ctx, sessionID))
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
