package control

import (
	"context"
	"errors"

	"whowaits/internal/auth"
	"whowaits/internal/session"
)

// The verbs of the queue.
const (
	listingQueue   = "queue"
	sendingHeld    = "send"
	removingQueued = "withdraw"
)

// Queue returns the prompts that are stored for a session, oldest first. Any device may read them.
func (c *Controller) Queue(ctx context.Context, sessionID string) ([]session.QueuedPrompt, error) {
	return call[[]session.QueuedPrompt](ctx, c, auth.Device{Role: auth.Operator}, c.holder(sessionID), listingQueue, sessionID, struct{}{})
}

// SendHeld sends a held prompt as a new reply, which may wait.
func (c *Controller) SendHeld(ctx context.Context, by auth.Device, sessionID, id string) (session.Act, error) {
	return call[session.Act](ctx, c, by, c.holder(sessionID), sendingHeld, sessionID, id)
}

// RemoveQueued discards a prompt, if it is still there. That of a hosted session is cancelled if it has begun to run.
func (c *Controller) RemoveQueued(ctx context.Context, by auth.Device, sessionID, id string) (removed bool, err error) {
	return call[bool](ctx, c, by, c.holder(sessionID), removingQueued, sessionID, id)
}

func (c *Controller) listQueue(ctx context.Context, _ auth.Device, sessionID string, _ struct{}) ([]session.QueuedPrompt, error) {
	return c.queue.List(ctx, sessionID)
}

func (c *Controller) sendHeld(ctx context.Context, by auth.Device, sessionID, id string) (act session.Act, err error) {
	err = c.queue.SendHeld(ctx, sessionID, id, func(ctx context.Context, p session.QueuedPrompt) (err error) {
		act, err = c.reply(ctx, by, p, true)
		return err
	})
	return act, err
}

func (c *Controller) removeQueued(ctx context.Context, by auth.Device, sessionID, id string) (removed bool, err error) {
	if c.Host != nil {
		removed, err = c.Withdraw(ctx, by, sessionID, id, "")
	}
	if removed {
		c.queue.SaveBriefly(ctx)
		return true, nil
	} else if err != nil && !errors.Is(err, session.ErrNotFound) {
		return false, err
	}
	_, err = c.apply(ctx, by, func() (session.Act, error) {
		removed, err = c.queue.Remove(ctx, sessionID, id)
		return actIf(removed, sessionID, session.Withdrew), err
	})
	return removed, err
}
