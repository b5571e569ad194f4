package control

import (
	"context"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/auth"
	"whowaits/internal/session"
)

// furthest is how far ahead a reply's NotBefore may lie. No plan's period is longer.
const furthest = 62 * 24 * time.Hour

var errTooFar = session.Refuse(session.Invalid, "invalid_time", "a reply can wait for at most 62 days")

// schedule stores a reply that has a NotBefore.
func (c *Controller) schedule(ctx context.Context, by auth.Device, p session.QueuedPrompt) (session.Act, error) {
	if p.NotBefore > session.Now().Add(furthest) {
		return session.Act{}, errTooFar
	}
	if _, err := c.replyable(p.SessionID); err != nil {
		return session.Act{}, err
	}
	p = stamped(p, by)
	if err := c.queue.Schedule(ctx, p); err != nil {
		return session.Act{}, err
	}
	return replyAct(by, p.SessionID, p.Text, p.QueuedAt, p.ID), nil
}

// sendQueued gives a session a prompt whose time has come.
func (c *Controller) sendQueued(ctx context.Context, p session.QueuedPrompt) error {
	if !c.Active(p.DeviceID) {
		return errRevoked
	}
	if p.NotBefore != 0 {
		c.closeLimitMenu(ctx, p)
	}
	_, err := c.sendNow(ctx, p)
	return err
}

// hostAgain continues the stored session of a prompt whose time has come.
func (c *Controller) hostAgain(ctx context.Context, p session.QueuedPrompt, directory string) error {
	if !c.Active(p.DeviceID) {
		return errRevoked
	}
	ctx, cancel := context.WithTimeout(ctx, LongestStart)
	defer cancel()
	return c.continueIn(ctx, senderOf(p), p.SessionID, directory)
}

// closeLimitMenu presses Escape, which chooses nothing, if the terminal shows the menu that the agent
// opens when it hits a limit. If that fails, the reply that follows is refused, and says why.
func (c *Controller) closeLimitMenu(ctx context.Context, p session.QueuedPrompt) {
	row := c.Hub.Own().Row(p.SessionID)
	if row == nil || !row.Able(session.CanScreen) {
		return
	}
	keyboard := c.Agents.Find(func(a agent.Agent) bool { return a.Name == row.Client }).Keyboard
	if keyboard == nil || keyboard.LimitMenu == nil {
		return
	}
	if view, err := c.screen(ctx, senderOf(p), p.SessionID, struct{}{}); err == nil && keyboard.LimitMenu.MatchString(view.Text) {
		_, _ = c.press(ctx, senderOf(p), p.SessionID, KeysRequest{ScreenID: view.ID, Keys: []string{"esc"}})
	}
}
