package terminal

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

const (
	lookInterval = 15 * time.Millisecond
	// redrawTime is how long a screen may be half drawn, or lag behind the session's status.
	redrawTime = 300 * time.Millisecond
)

var (
	errLeft         = session.Refuse(session.Conflict, "left_terminal", "the agent has exited, is suspended, or no longer has its pane's foreground")
	errShared       = session.Refuse(session.Conflict, "shared_terminal", "several sessions run in this pane, and it is not known to show this one")
	errUnrecognised = session.Refuse(session.Conflict, "unknown_screen", "the pane does not show the agent's input; see Screen")
	errInMode       = session.Refuse(session.Conflict, "input_mode", "the agent's input is in shell mode, a search or a pop-up; leave that first")
	errUnsteady     = session.Refuse(session.Conflict, "busy", "the pane keeps changing; someone may be typing there")
)

// pane is a session's pane, locked for one caller.
type pane struct {
	own      live.Own
	panes    session.Panes
	keyboard *agent.Keyboard // nil if we cannot type at the agent
	row      *live.Row       // as of the latest look
	terminal session.Terminal
	process  proc.Identity
	viewing  bool // no key will follow
	unlock   func()
}

// open waits until nothing else of ours types into a session's pane. The caller must unlock it.
func (d *Driver) open(ctx context.Context, sessionID string) (*pane, error) {
	row, panes, err := d.find(sessionID)
	if err != nil {
		return nil, err
	}
	p := &pane{own: d.hub.Own(), panes: panes, row: row, terminal: row.Terminal}
	p.keyboard = d.agents.Find(func(a agent.Agent) bool { return a.Name == row.Client }).Keyboard
	p.process, _ = proc.Identify(cmp.Or(row.Terminal.PID, row.PID)) // look finds out if it is gone
	p.unlock, err = d.locks.lock(ctx, row.Terminal)
	return p, err
}

// look returns the screen, if keys would now go to the session's process and to no other.
func (p *pane) look(ctx context.Context) (session.Screen, error) {
	screen, err := p.panes.Look(ctx, p.terminal)
	if _, refused := errors.AsType[*session.Refusal](err); refused {
		return screen, err
	} else if err != nil {
		return screen, session.Refuse(session.Conflict, "no_terminal", "the session's pane cannot be read: %v", err)
	}
	if screen.Diverted != "" {
		return screen, session.Refuse(session.Conflict, "pane_diverted", "the pane cannot be typed into: %s", screen.Diverted)
	}
	row := p.currentRow()
	if row == nil || !row.Connected || paneKey(row.Terminal) != paneKey(p.terminal) {
		return screen, errLeft
	}
	p.row = row
	if p.terminal.Kind == session.Herdr && (screen.PID == 0 || p.process.PID == 0) {
		return screen, nil // Herdr has checked which agent has the pane
	}
	// A job that reports for itself may name the shell that runs it, or run in the background.
	shown := p.viewing && row.Source == session.SourceReport && proc.SameTerminal(p.process.PID, screen.PID)
	if !p.process.Alive() || !shown && !p.inForeground(p.process.PID, screen) {
		return screen, errLeft
	}
	return screen, nil
}

// currentRow returns the session's row, or nil. A placeholder gives way to the session that its first prompt begins.
func (p *pane) currentRow() *live.Row {
	if row := p.own.Row(p.row.ID); row != nil || !p.row.Placeholder {
		return row
	}
	rows, _ := p.own.Rows()
	if i := slices.IndexFunc(rows, func(r *live.Row) bool { return r.Connected && paneKey(r.Terminal) == paneKey(p.terminal) }); i >= 0 {
		return rows[i]
	}
	return nil
}

func (p *pane) inForeground(pid int, screen session.Screen) bool {
	// Any other agent with no terminal was run by some program in the pane, and only inherited the pane's name.
	if p.keyboard != nil && p.keyboard.Detached && !proc.HasTerminal(pid) {
		pid, _ = proc.Parent(pid)
	}
	return proc.InForeground(pid, screen.PID)
}

// lookAlone is look, if keys would also go to no other session.
func (p *pane) lookAlone(ctx context.Context) (session.Screen, error) {
	screen, err := p.look(ctx)
	if err == nil && p.shared(screen) {
		err = errShared
	}
	return screen, err
}

// shared reports whether the pane may show another session that has its foreground too, as do the threads of one process.
func (p *pane) shared(screen session.Screen) bool {
	elsewhere := func(o session.Observation) bool {
		return paneKey(o.Terminal) != paneKey(p.terminal) || !p.inForeground(o.PID, screen)
	}
	others := slices.DeleteFunc(p.own.Neighbours(p.row.ID), elsewhere)
	if len(others) == 0 || p.keyboard.Shown == nil {
		return len(others) > 0
	}
	// It is ours if some session of the pane has the title, and none of the others.
	title, known := p.keyboard.Shown(screen)
	mayBeShown := func(o session.Observation) bool { return o.Title == title || o.PID != p.row.PID }
	return !known || slices.ContainsFunc(others, mayBeShown) || !slices.ContainsFunc(slices.DeleteFunc(p.own.Neighbours(""), elsewhere), mayBeShown)
}

// sight is an agent's input at one look, with the guard that holds while it stays so.
type sight struct {
	agent.Input
	guard session.Guard
}

func (p *pane) read(ctx context.Context) (sight, error) {
	screen, err := p.lookAlone(ctx)
	if err != nil {
		return sight{}, err
	}
	in := p.keyboard.Read(screen)
	return sight{in, session.Guard{Occupant: screen.Occupant, Lines: in.Anchors}}, nil
}

// await reads the input until objection has none. After patience, it returns the last one.
func (p *pane) await(ctx context.Context, patience time.Duration, objection func(sight) error) (sight, error) {
	for deadline := time.Now().Add(patience); ; time.Sleep(lookInterval) {
		last := time.Now().After(deadline)
		seen, err := p.read(ctx)
		if err != nil {
			return seen, err
		}
		if err := objection(seen); err == nil || last {
			return seen, err
		}
	}
}

// send awaits an input, and calls do with it. It tries again if the pane changed in between, since nothing was sent then.
func (p *pane) send(ctx context.Context, patience time.Duration, objection func(sight) error, do func(sight) error) error {
	const tries = 5
	for range tries {
		seen, err := p.await(ctx, patience, objection)
		if err == nil {
			err = do(seen)
		}
		if !errors.Is(err, session.ErrPaneChanged) {
			return err
		}
	}
	return errUnsteady
}

func (p *pane) press(ctx context.Context, seen sight, keys ...session.Key) error {
	return p.panes.Press(ctx, p.terminal, seen.guard, keys...)
}

// atInput objects unless keys would go to the agent's input.
func atInput(seen sight) error {
	switch seen.State {
	case agent.Empty, agent.Draft:
		return nil
	case agent.InDialog:
		return session.ErrDialogOpen
	case agent.InMode:
		return errInMode
	default:
		return errUnrecognised
	}
}
