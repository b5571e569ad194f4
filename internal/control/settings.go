package control

import (
	"context"
	"errors"
	"strings"

	"whowaits/internal/auth"
	"whowaits/internal/session"
)

const configuring = "settings"

// Configure changes a hosted session's model or mode on whichever machine hosts it, and
// returns both. An empty change only reads them.
func (c *Controller) Configure(ctx context.Context, by auth.Device, sessionID string, change session.SettingsChange) (session.Settings, error) {
	return call[session.Settings](ctx, c, by, c.holder(sessionID), configuring, sessionID, change)
}

func (c *Controller) configure(ctx context.Context, by auth.Device, sessionID string, change session.SettingsChange) (now session.Settings, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deliveryTime)
	defer cancel()
	_, err = c.apply(ctx, by, func() (session.Act, error) {
		now, err = c.Host.Configure(ctx, sessionID, change)
		var changed []string
		if change.Model != "" && now.Model != nil {
			changed = append(changed, "model "+now.Model.Current)
		}
		if change.Mode != "" && now.Mode != nil {
			changed = append(changed, "mode "+now.Mode.Current)
		}
		act := actIf(len(changed) > 0, sessionID, session.Configured)
		act.Text = session.Clean(strings.Join(changed, ", "))
		return act, err
	})
	if errors.Is(err, session.ErrNotFound) && c.Hub.Row(sessionID) != nil {
		err = session.Refuse(session.Conflict, "not_hosted", "the model and the mode can be read and changed only while whowaits hosts the session")
	}
	return now, err
}
