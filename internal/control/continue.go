package control

import (
	"context"

	"whowaits/internal/auth"
	"whowaits/internal/control/host"
	"whowaits/internal/session"
)

const continuing = "continue"

// ContinueAnywhere hosts a stored session again, in its folder, on the machine that it ran on.
func (c *Controller) ContinueAnywhere(ctx context.Context, by auth.Device, s *session.Session) error {
	if c.Relay == nil || s.Machine.ID == c.Hub.Machine.ID {
		return c.continueIn(ctx, by, s.ID, s.Directory)
	}
	_, err := call[struct{}](ctx, c, by, &s.Machine, continuing, s.ID, s.Directory)
	return err
}

func (c *Controller) continueIn(ctx context.Context, by auth.Device, sessionID, directory string) error {
	ws, err := c.Host.Workspaces.Find(directory)
	if err != nil {
		return session.Refuse(session.Invalid, "workspace_mismatch", "its folder, %s, is not a trusted workspace on %s; an admin can trust it there", directory, c.Hub.Machine.Name)
	}
	_, err = c.Continue(ctx, by, sessionID, host.Request{Workspace: ws}, false)
	return err
}

func (c *Controller) continueForOther(ctx context.Context, by auth.Device, sessionID, directory string) (struct{}, error) {
	ctx, cancel := context.WithTimeout(ctx, LongestStart)
	defer cancel()
	return struct{}{}, c.continueIn(ctx, by, sessionID, directory)
}
