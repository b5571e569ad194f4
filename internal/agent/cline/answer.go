package cline

import (
	"cmp"
	"context"
	"errors"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

var errLeftHub = session.Refuse(session.Conflict, "not_replyable", "the session is no longer open in Cline's hub")

// askOf returns the request for permission to make a call.
func askOf(id, tool, input string, at session.Time) session.Ask {
	call := callOf("", tool, input)
	return session.Ask{
		ID: session.Excerpt(id, session.TitleLength), Kind: session.Permission, At: at, Summary: session.Summarize(&call),
		Action: call.Action.Bounded(), Detail: session.Clean(agent.Detail(call.Action, input)),
	}
}

// Answer implements session.Answerer. The hub takes one answer to an approval, from whichever client
// is first. The terminal goes on showing the dialog, and a key that is pressed there only closes it.
func (f *feed) Answer(ctx context.Context, o session.Observation, a session.Answer) error {
	answer := object{"approvalId": a.Ask.ID, "approved": a.Allow}
	if !a.Allow {
		answer["reason"] = cmp.Or(a.Message, "The user denied this.")
	}
	return f.withHub(ctx, session.ErrStaleAsk, func(c *conn) error {
		_, err := c.call(ctx, "approval.respond", o.SessionID, answer)
		if refusedWith(err, "approval_not_found") {
			return session.ErrStaleAsk
		}
		return err
	})
}

// Reply implements session.Replier. The text starts a turn, or waits for the end of one that runs. It answers no ask.
func (f *feed) Reply(ctx context.Context, o session.Observation, text string) error {
	return f.withHub(ctx, errLeftHub, func(c *conn) error {
		// A turn that has no terminal would wait for one for ever.
		reply, err := c.call(ctx, "session.get", o.SessionID, object{})
		if err == nil && !reply.Get("session.participants.0").Exists() {
			return errLeftHub
		}
		if err == nil {
			// With any other delivery the hub replies only when the turn is over, and the terminal leaves out the prompt.
			_, err = c.call(ctx, "session.send_input", o.SessionID, object{"prompt": text, "delivery": "queue"})
		}
		if refusedWith(err, "session_not_found") {
			return errLeftHub
		}
		return err
	})
}

// Stop implements session.Stopper.
func (f *feed) Stop(ctx context.Context, o session.Observation) error {
	return f.withHub(ctx, errLeftHub, func(c *conn) error {
		_, err := c.call(ctx, "run.abort", o.SessionID, object{"reason": "The user stopped this turn."})
		return err
	})
}

// withHub lends do a connection, or returns absent if no hub runs.
func (f *feed) withHub(ctx context.Context, absent error, do func(*conn) error) error {
	h, err := findHub(f.hubFile)
	if errors.Is(err, agent.ErrNoServer) {
		return absent
	} else if err != nil {
		return err
	}
	c, err := h.connect(ctx)
	if err != nil {
		return err
	}
	defer c.close()
	return do(c)
}
