package control

import (
	"context"
	"time"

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
	if err == nil {
		_, err = c.Continue(ctx, by, sessionID, host.Request{Workspace: ws}, false)
	}
	return err
}

// continueForOther answers while another machine still waits. An agent may take longer to start, and then goes on starting.
func (c *Controller) continueForOther(ctx context.Context, by auth.Device, sessionID, directory string) (none struct{}, err error) {
	done := make(chan error, 1)
	go func() { done <- c.continueIn(context.WithoutCancel(ctx), by, sessionID, directory) }()
	select {
	case err = <-done:
	case <-time.After(deliveryTime):
		err = session.Refuse(session.TimedOut, "still_starting", "the agent is still starting on %s; the session shows as live once it has", c.Hub.Machine.Name)
	}
	return none, err
}
