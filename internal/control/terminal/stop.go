package terminal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// keyGap keeps two presses of Esc from being read as one key.
const keyGap = 100 * time.Millisecond

var (
	errNoTurn      = session.Refuse(session.Conflict, "not_running", "no turn is running")
	errDraftInWay  = session.Refuse(session.Conflict, "draft", "this agent cannot be stopped while its input holds a draft; send or clear it in the terminal")
	errStillAtWork = errors.New("the turn has not ended")
)

// Stop ends a session's turn, and keeps the session. It holds the pane until the turn
// has ended, so that a second Stop presses nothing: at an idle input, Esc opens menus.
func (d *Driver) Stop(ctx context.Context, sessionID string) error {
	p, err := d.open(ctx, sessionID)
	if err != nil {
		return err
	}
	defer p.unlock()
	if p.keyboard == nil {
		return errNoKeyboard
	}
	if err := p.leaveInsertMode(ctx); err != nil {
		return err
	}
	if closed, err := p.closeDialog(ctx); err != nil || closed && !p.row.InTurn() {
		return err
	}
	var before sight
	err = p.send(ctx, redrawTime, p.stoppable, func(seen sight) error {
		before = seen
		return p.press(ctx, seen, p.keyboard.Stop[0])
	})
	if err != nil {
		return err
	}
	if err := p.finishStop(ctx); err != nil {
		return fmt.Errorf("%s was pressed: %s", p.keyboard.Stop[0], err.Error()) // no refusal any more
	}
	if before.State == agent.Empty && p.keyboard.Clear != nil {
		after, _ := p.await(ctx, redrawTime, func(seen sight) error {
			if seen.State != agent.Draft {
				return errOtherText
			}
			return nil
		})
		if after.State == agent.Draft {
			d.leftovers.set(p.own, sessionID, after.Text)
		}
	}
	return nil
}

// stoppable objects unless the keys of Stop would end a turn. At an ask they refuse it too.
func (p *pane) stoppable(seen sight) error {
	switch {
	case !p.row.InTurn():
		return errNoTurn
	case seen.State == agent.InDialog: // without hooks, the status may not tell of an ask
		return nil
	case seen.State == agent.Draft && p.keyboard.StopNeedsEmpty:
		return errDraftInWay
	default:
		return atInput(seen)
	}
}

func (p *pane) leaveInsertMode(ctx context.Context) error {
	err := p.send(ctx, redrawTime, p.stoppable, func(seen sight) error {
		if !seen.Inserting {
			return nil
		}
		return p.press(ctx, seen, session.Escape)
	})
	if err != nil {
		return err
	}
	_, err = p.await(ctx, reactionTime, func(seen sight) error {
		if seen.Inserting {
			return errInMode
		}
		return nil
	})
	return err
}

// closeDialog closes a dialog that would take the keys of Stop for itself, and any that follow
// it at once. It waits until the turn is seen to go on, or has ended.
func (p *pane) closeDialog(ctx context.Context) (closed bool, err error) {
	for {
		var dialog sight
		err = p.send(ctx, redrawTime, p.stoppable, func(seen sight) error {
			dialog = seen
			if seen.Close == "" {
				return nil
			}
			return p.press(ctx, seen, seen.Close)
		})
		if err != nil || dialog.Close == "" {
			return closed, err
		}
		closed = true
		next, err := p.await(ctx, reactionTime, func(seen sight) error {
			another := seen.State == agent.InDialog && (seen.Close == "" || !slices.Equal(seen.Anchors, dialog.Anchors))
			if p.row.InTurn() && !seen.Working && !another {
				return errStillAtWork
			}
			return nil
		})
		if err != nil || next.Close == "" || !p.row.InTurn() {
			return true, err
		}
	}
}

// finishStop presses the further keys while the screen shows the turn, and waits for its end.
func (p *pane) finishStop(ctx context.Context) error {
	for _, key := range p.keyboard.Stop[1:] {
		time.Sleep(keyGap)
		err := p.send(ctx, 0, func(sight) error { return nil }, func(seen sight) error {
			if !seen.Working || p.stoppable(seen) != nil {
				return nil
			}
			return p.press(ctx, seen, key)
		})
		if err != nil {
			return err
		}
	}
	_, err := p.await(ctx, reactionTime, func(sight) error {
		if p.row.InTurn() {
			return errStillAtWork
		}
		return nil
	})
	return err
}
