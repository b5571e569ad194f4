package control

import (
	"context"
	"strings"

	"whowaits/internal/auth"
	"whowaits/internal/control/terminal"
	"whowaits/internal/session"
)

// The verbs of a Request for a session's pane.
const (
	viewing  = "screen"
	pressing = "keys"
)

// KeysRequest is keys, by the names that the API gives them, and the screen that they are meant for.
type KeysRequest struct {
	ScreenID string   `json:"ScreenID"`
	Keys     []string `json:"Keys"`
}

// Screen reads a session's pane. That may show what no transcript has, such as a sign-in code, so it takes an operator.
func (c *Controller) Screen(ctx context.Context, by auth.Device, sessionID string) (terminal.View, error) {
	return call[terminal.View](ctx, c, by, c.holder(sessionID), viewing, sessionID, nil)
}

func (c *Controller) screen(ctx context.Context, _ auth.Device, sessionID string, _ struct{}) (terminal.View, error) {
	ctx, cancel := context.WithTimeout(ctx, deliveryTime)
	defer cancel()
	return c.terminals.View(ctx, sessionID)
}

// Press presses keys in a session's pane, if that still shows the screen that they are meant for.
func (c *Controller) Press(ctx context.Context, by auth.Device, sessionID string, r KeysRequest) (session.Act, error) {
	return call[session.Act](ctx, c, by, c.holder(sessionID), pressing, sessionID, r)
}

func (c *Controller) press(ctx context.Context, by auth.Device, sessionID string, r KeysRequest) (session.Act, error) {
	return c.apply(ctx, by, func() (session.Act, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deliveryTime)
		defer cancel()
		err := c.terminals.Press(ctx, sessionID, r.ScreenID, r.Keys)
		return session.Act{SessionID: sessionID, Decision: session.Pressed, Text: strings.Join(r.Keys, " ")}, undelivered(err)
	})
}
