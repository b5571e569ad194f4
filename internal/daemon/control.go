package daemon

import (
	"whowaits/internal/agent"
	"whowaits/internal/control"
	"whowaits/internal/control/host"
	"whowaits/internal/control/tmux"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

// newController returns a desk that reaches every source.
func newController(hub *live.Hub, record control.Store, hosted *host.Host, feeds []agent.Feed) *control.Controller {
	d := &control.Controller{
		Hub: hub, Store: record,
		Sources:  map[string]any{host.FeedName: host.Desk{Host: hosted}},
		Focusers: map[string]session.Focuser{session.Tmux: tmux.Focuser{}},
	}
	for _, feed := range feeds {
		d.Sources[feed.Name()] = feed
		if focuser, ok := feed.(session.Focuser); ok { // of the feeds, only Herdr's has panes
			d.Focusers[session.Herdr] = focuser
		}
	}
	return d
}
