package control

import "context"

const dismissing = "dismiss"

// Dismiss takes a row that we cannot vouch for out of the live view, until its session speaks again.
func (c *Controller) Dismiss(ctx context.Context, sessionID string) error {
	holder, err := c.Hub.Dismiss(sessionID)
	if holder != nil {
		_, err = c.Relay.Send(ctx, *holder, Request{Verb: dismissing, SessionID: sessionID})
	}
	return err
}
