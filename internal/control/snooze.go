package control

import (
	"context"

	"whowaits/internal/auth"
	"whowaits/internal/session"
)

const snoozing = "snooze"

// Snooze sets a row aside until a time, on the machine that holds it. Zero wakes it.
func (c *Controller) Snooze(ctx context.Context, by auth.Device, sessionID string, until session.Time) error {
	_, err := call[struct{}](ctx, c, by, c.holder(sessionID), snoozing, sessionID, until)
	return err
}

func (c *Controller) snooze(_ context.Context, _ auth.Device, sessionID string, until session.Time) (struct{}, error) {
	return struct{}{}, c.Hub.Snooze(sessionID, until)
}
