package herdr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"whowaits/internal/session"
)

var (
	errNoSession = errors.New("its Herdr session is not running")
	errOtherPane = session.Refuse(session.Conflict, "not_replyable", "the session has left its Herdr pane")
)

// reach returns the watcher of a terminal's Herdr session, and the pane's id there.
func (f *feed) reach(t session.Terminal) (w *watcher, pane string, err error) {
	herdrSession, pane := session.Unqualify(t.Target)
	f.mu.Lock()
	defer f.mu.Unlock()
	w = f.watcherOfLocked(herdrSession)
	if w == nil {
		return nil, "", errNoSession
	}
	return w, pane, nil
}

// Focus implements session.Panes.
func (f *feed) Focus(ctx context.Context, t session.Terminal) error {
	w, pane, err := f.reach(t)
	if err != nil {
		return err
	}
	return w.client.Call(ctx, "pane.focus", map[string]any{"pane_id": pane}, nil)
}

// Look implements session.Panes.
func (f *feed) Look(ctx context.Context, t session.Terminal) (session.Screen, error) {
	w, pane, err := f.reach(t)
	if err != nil {
		return session.Screen{}, err
	}
	pid := w.client.firstProcess(ctx, pane)
	_, screen, err := w.inspect(ctx, t, pane)
	screen.PID = pid
	if w.condition.Load().version.Protocol < inputProtocol {
		screen.Diverted = "its Herdr is older than " + inputRelease
	}
	return screen, err
}

// inspect reads a pane afresh. It refuses one that no longer has the agent and the session that we reported there.
func (w *watcher) inspect(ctx context.Context, t session.Terminal, pane string) (Agent, session.Screen, error) {
	record, err := w.client.agent(ctx, pane)
	var screen session.Screen
	if err == nil {
		screen, err = w.client.screen(ctx, pane)
	}
	continued := func(o session.Observation) bool { return o.Terminal.Target == t.Target && record.continues(o) }
	if vacated(err) || err == nil && !slices.ContainsFunc(w.condition.Load().panes, continued) {
		return Agent{}, session.Screen{}, errOtherPane
	}
	screen.Occupant = fmt.Sprint(record.Terminal, " ", record.Kind)
	return record, screen, err
}

// continues reports whether a has the agent of o, and names no other session.
func (a Agent) continues(o session.Observation) bool {
	own := a.Session.id()
	return a.Kind == o.Client && (own == "" || own == o.SessionID || o.Placeholder || a.Session.Agent != a.Kind)
}

// Paste implements session.Panes. It does not use agent.prompt, which presses Enter whatever the pane shows by then.
func (f *feed) Paste(ctx context.Context, t session.Terminal, guard session.Guard, text string) error {
	return f.send(ctx, t, guard, func(c Client, record Agent) error {
		if statusOf(record.Status) == session.Blocked {
			return session.ErrDialogOpen
		}
		return c.Call(ctx, "pane.send_text", map[string]any{"pane_id": record.Pane, "text": text}, nil)
	})
}

// Press implements session.Panes. Herdr itself checks that an agent has the pane.
func (f *feed) Press(ctx context.Context, t session.Terminal, guard session.Guard, keys ...session.Key) error {
	return f.send(ctx, t, guard, func(c Client, record Agent) error { return c.press(ctx, record.Pane, keys...) })
}

// send gives a pane input if guard holds. Herdr cannot test and send in one step.
func (f *feed) send(ctx context.Context, t session.Terminal, guard session.Guard, input func(Client, Agent) error) error {
	w, pane, err := f.reach(t)
	if err != nil {
		return err
	}
	s := w.locks.at(pane)
	s.mu.Lock()
	defer s.mu.Unlock()
	record, screen, err := w.inspect(ctx, t, pane)
	if err != nil {
		return err
	}
	gone := func(line string) bool { return !slices.Contains(screen.Lines, line) }
	if screen.Occupant != guard.Occupant || slices.ContainsFunc(guard.Lines, gone) {
		return session.ErrPaneChanged
	}
	err = input(w.client, record)
	if vacated(err) {
		return session.ErrPaneChanged
	}
	return err
}

// keyNames turns the names of session.Key into Herdr's, but for their case.
var keyNames = strings.NewReplacer(string(session.Escape), "esc", string(session.Backspace), "backspace", "C-", "ctrl+", "M-", "alt+")

// press sends keys to the agent in a pane.
func (c Client) press(ctx context.Context, pane string, keys ...session.Key) error {
	var names []string
	for _, key := range keys {
		names = append(names, strings.ToLower(keyNames.Replace(string(key))))
	}
	return c.Call(ctx, "agent.send_keys", map[string]any{"target": pane, "keys": names}, nil)
}
