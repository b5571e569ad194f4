package control

import (
	"context"

	"whowaits/internal/auth"
	"whowaits/internal/control/queue"
)

// StopPlainly is StopTurn with no note.
func (c *Controller) StopPlainly(ctx context.Context, by auth.Device, sessionID string) error {
	_, err := c.route(ctx, by, c.holder(sessionID), Request{Verb: stopping, SessionID: sessionID})
	return err
}

func (c *Controller) stopTurn(ctx context.Context, by auth.Device, sessionID string) error {
	_, err := c.endTurn(ctx, by, sessionID, struct{}{})
	return err
}

type noPrompts struct{ queue.Store }

func (noPrompts) WasDeleted(string) bool { return false }

func orNone(s queue.Store) queue.Store {
	if s == nil {
		return noPrompts{}
	}
	return s
}
