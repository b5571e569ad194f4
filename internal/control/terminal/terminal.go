// Package terminal acts on a session through the pane that it runs in.
//
// An error that is a *session.Refusal means that the agent was given nothing. After any other, it may have been.
package terminal

import (
	"context"
	"sync"

	"whowaits/internal/agent"
	"whowaits/internal/control/terminal/tmux"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

// ErrBusy refuses a reply that can be typed once the agent's work has ended.
var ErrBusy = session.Refuse(session.Conflict, "busy", "the agent is working, and could open a dialog under the keys; queue the reply, or stop the turn")

var (
	errNoTerminal = session.Refuse(session.Conflict, "no_terminal", "the session is in no tmux or Herdr pane that we know of")
	errPaneInUse  = session.Refuse(session.Conflict, "busy", "something else is still being typed into the session's pane")
)

// Driver acts on the panes of this machine.
type Driver struct {
	hub          *live.Hub
	agents       agent.Set
	multiplexers map[string]session.Panes // by kind of terminal
	locks        paneLocks
	leftovers    leftovers
	views        sync.Map // by session: the salt of its Views until the next key
}

// New returns a Driver for tmux, and for Herdr if its feed is among feeds.
func New(hub *live.Hub, agents agent.Set, feeds []agent.Feed) *Driver {
	d := &Driver{hub: hub, agents: agents, multiplexers: map[string]session.Panes{session.Tmux: tmux.Panes{}}}
	for _, feed := range feeds {
		if panes, ok := feed.(session.Panes); ok { // of the feeds, only Herdr's has panes
			d.multiplexers[session.Herdr] = panes
		}
	}
	return d
}

// find returns a session's row, and the multiplexer that has its pane.
func (d *Driver) find(sessionID string) (*live.Row, session.Panes, error) {
	row := d.hub.Own().Row(sessionID)
	if row == nil || d.multiplexers[row.Terminal.Kind] == nil {
		return nil, nil, errNoTerminal
	}
	return row, d.multiplexers[row.Terminal.Kind], nil
}

// Focus brings a session's pane to the front.
func (d *Driver) Focus(ctx context.Context, sessionID string) error {
	row, panes, err := d.find(sessionID)
	if err != nil {
		return err
	}
	return panes.Focus(ctx, row.Terminal)
}
