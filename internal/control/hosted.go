package control

import (
	"context"
	"encoding/json"
	"time"

	"whowaits/internal/auth"
	"whowaits/internal/control/host"
	"whowaits/internal/session"
)

// This file has what can be done only to a session that this machine hosts.
// A client is the id that the host gave a caller of the workspace API, or empty.

// Start starts a session, or attaches to the shared one.
func (c *Controller) Start(ctx context.Context, by auth.Device, creation host.Creation) (host.Attachment, error) {
	return c.open(ctx, by, func() (host.Attachment, error) { return c.Host.Create(ctx, creation) })
}

// Continue makes a stored session live again, or attaches to it if it is.
func (c *Controller) Continue(ctx context.Context, by auth.Device, id string, r host.Request, history bool) (host.Attachment, error) {
	return c.open(ctx, by, func() (host.Attachment, error) { return c.Host.Restore(ctx, id, r, history) })
}

// Branch starts a copy of a session, and also returns the original's name.
func (c *Controller) Branch(ctx context.Context, by auth.Device, id, name string) (joined host.Attachment, original string, err error) {
	joined, err = c.open(ctx, by, func() (host.Attachment, error) {
		joined, original, err = c.Host.Branch(ctx, id, name)
		return joined, err
	})
	return joined, original, err
}

func (c *Controller) open(ctx context.Context, by auth.Device, attach func() (host.Attachment, error)) (joined host.Attachment, err error) {
	_, err = c.apply(ctx, by, func() (act session.Act, err error) {
		joined, err = attach()
		if !joined.WasLive {
			act = session.Act{SessionID: joined.ID, Decision: session.Started}
		}
		return act, err
	})
	return joined, err
}

// Prompt is Reply for ACP content blocks, which always wait their turn.
func (c *Controller) Prompt(ctx context.Context, by auth.Device, id, client string, blocks []json.RawMessage, deadline time.Duration) (r host.Receipt, err error) {
	_, r, err = c.promptHosted(ctx, by, id, client, blocks, deadline)
	return r, err
}

// Vote is Answer in ACP's terms. The host lets the first of either win.
func (c *Controller) Vote(ctx context.Context, by auth.Device, id, askID string, vote host.Vote) error {
	_, err := c.apply(ctx, by, func() (session.Act, error) { return c.Host.Vote(id, askID, vote) })
	return err
}

// Stop ends the running turn, if there is one. The queue goes on.
func (c *Controller) Stop(ctx context.Context, by auth.Device, id, client string) error {
	_, err := c.apply(ctx, by, func() (session.Act, error) {
		stopped, err := c.Host.Cancel(id, client)
		return actIf(stopped, id, session.Stopped), err
	})
	return err
}

// Withdraw cancels one prompt, queued or running, and reports whether it was pending.
func (c *Controller) Withdraw(ctx context.Context, by auth.Device, id, promptID, client string) (removed bool, err error) {
	_, err = c.apply(ctx, by, func() (session.Act, error) {
		removed, err = c.Host.RemovePrompt(id, promptID, client)
		return actIf(removed, id, session.Withdrew), err
	})
	return removed, err
}

// Close ends a session. It goes on if the caller leaves.
func (c *Controller) Close(ctx context.Context, by auth.Device, id, client string) error {
	_, err := c.apply(ctx, by, func() (session.Act, error) {
		return session.Act{SessionID: id, Decision: session.Closed}, c.Host.Close(context.WithoutCancel(ctx), id, client)
	})
	if err == nil {
		c.queue.Closed(context.WithoutCancel(ctx), id)
	}
	return err
}

func actIf(done bool, id string, decision session.Decision) session.Act {
	if !done {
		return session.Act{}
	}
	return session.Act{SessionID: id, Decision: decision}
}
