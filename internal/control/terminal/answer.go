package terminal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// dialogTime is how long a dialog may be drawn after its ask is known.
const dialogTime = 5 * time.Second

var errNoDialog = session.Refuse(session.Conflict, "unknown_screen", "the pane does not show this ask as we know it; see Screen")

// Answer implements session.Answerer for the asks of agent.PaneRoute. It returns nil once the agent has closed the ask.
func (d *Driver) Answer(ctx context.Context, o session.Observation, a session.Answer) error {
	p, err := d.open(ctx, o.SessionID)
	if err != nil {
		return err
	}
	defer p.unlock()
	if p.keyboard == nil || p.keyboard.Answer == nil {
		return errNoKeyboard
	}
	next, err := p.keyboard.Answer(o, a)
	if err != nil {
		return err
	}
	if err := p.decide(ctx, next); err != nil {
		return err
	}
	for deadline := time.Now().Add(reactionTime); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(lookInterval) {
		if _, err := next(session.Screen{}); errors.Is(err, session.ErrStaleAsk) {
			return nil
		}
	}
	return fmt.Errorf("the key was pressed: %w", errNotTaken)
}

// decide takes steps until it has pressed the key that decides. It moves the
// cursor only once, since a screen that lags would have it moved too far.
func (p *pane) decide(ctx context.Context, next func(session.Screen) (agent.Step, error)) error {
	moved := false
	for deadline := time.Now().Add(dialogTime); time.Now().Before(deadline); time.Sleep(lookInterval) {
		screen, err := p.lookAlone(ctx)
		if err != nil {
			return err
		}
		step, err := next(screen)
		if err != nil {
			return err
		}
		if len(step.Keys) == 0 || moved && !step.Decides {
			continue
		}
		err = p.panes.Press(ctx, p.terminal, session.Guard{Occupant: screen.Occupant, Lines: step.Anchors}, step.Keys...)
		switch {
		case errors.Is(err, session.ErrPaneChanged):
		case err != nil || step.Decides:
			return err
		default:
			moved = true
		}
	}
	return errNoDialog
}
