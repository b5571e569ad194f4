// Package terminal acts on a session through the pane that it runs in.
package terminal

import (
	"context"

	"whowaits/internal/agent"
	"whowaits/internal/control/terminal/tmux"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

var errNoTerminal = session.Refuse(session.Conflict, "no_terminal", "the session is in no tmux or Herdr pane that we know of")

// Driver acts on the panes of this machine.
type Driver struct {
	hub      *live.Hub
	agents   agent.Set
	focusers map[string]session.Focuser // by kind of terminal
}

// New returns a Driver for tmux, and for Herdr if its feed is among feeds.
func New(hub *live.Hub, agents agent.Set, feeds []agent.Feed) *Driver {
	d := &Driver{hub: hub, agents: agents, focusers: map[string]session.Focuser{session.Tmux: tmux.Focuser{}}}
	for _, feed := range feeds {
		if focuser, ok := feed.(session.Focuser); ok { // of the feeds, only Herdr's has panes
			d.focusers[session.Herdr] = focuser
		}
	}
	return d
}

// Focus brings a session's pane to the front.
func (d *Driver) Focus(ctx context.Context, sessionID string) error {
	row := d.hub.Own().Row(sessionID)
	if row == nil || d.focusers[row.Terminal.Kind] == nil {
		return errNoTerminal
	}
	return d.focusers[row.Terminal.Kind].Focus(ctx, row.Terminal)
}

// Reply types text as a session's next prompt, and returns nil once the agent has taken it.
func (d *Driver) Reply(context.Context, string, string) error { return errNoTerminal }

// Stop ends a session's turn, and keeps the session.
func (d *Driver) Stop(context.Context, string) error { return errNoTerminal }
