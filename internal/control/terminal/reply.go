package terminal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

const (
	// reactionTime is how long an agent may take to act on keys.
	reactionTime = 15 * time.Second
	// statusTime is how long a session's status may take to show a new turn.
	statusTime = 2 * time.Second
	// pasteTime lets a paste end. An agent may take a key right behind it for a part of it.
	pasteTime = 60 * time.Millisecond
	// steadyTime is how long a new agent must show its input. Some draw it before they have loaded, or before a dialog.
	steadyTime = time.Second
)

var (
	errNoKeyboard = session.Refuse(session.Conflict, "not_replyable", "we cannot read this agent's input on a screen")
	errDraft      = session.Refuse(session.Conflict, "draft", "the agent's input holds a draft that cannot be set aside; send or clear it in the terminal")
	errOtherText  = errors.New("the input does not show the text as it was typed")
	errNotTaken   = errors.New("the agent has not taken it")
)

// Reply types text as a session's next prompt, and returns nil once the agent has taken it.
func (d *Driver) Reply(ctx context.Context, sessionID, text string) error {
	p, err := d.open(ctx, sessionID)
	if err != nil {
		return err
	}
	defer p.unlock()
	text, err = p.literal(text)
	if err != nil {
		return err
	}
	bringBack, err := p.emptyInput(ctx, d.leftovers.of(sessionID))
	if err != nil {
		return err
	}
	err = p.send(ctx, redrawTime, p.idleAndEmpty, func(seen sight) error {
		return p.panes.Paste(ctx, p.terminal, seen.guard, p.keyboard.Pastes(text))
	})
	if err != nil {
		return err
	}
	d.leftovers.set(p.own, sessionID, text)
	if err := p.submit(ctx, text, bringBack); err != nil {
		// This is no refusal any more: the user could send what is in the input.
		return fmt.Errorf("the text was typed, and may still be in the agent's input: %s", err.Error())
	}
	return nil
}

// Ready reports whether an agent that has just started shows an empty input, and goes on doing so.
func (d *Driver) Ready(ctx context.Context, sessionID string) bool {
	p, err := d.open(ctx, sessionID)
	if err != nil {
		return false
	}
	defer p.unlock()
	for began := time.Now(); p.keyboard != nil; {
		if _, err := p.await(ctx, -1, p.idleAndEmpty); err != nil {
			return false
		}
		if time.Since(began) > steadyTime {
			return true
		}
		time.Sleep(steadyTime / 5)
	}
	return false
}

// literal returns text with nothing that a terminal would take for a key or for the end of a paste, or the agent for a command.
func (p *pane) literal(text string) (string, error) {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r == '\n' || r == '\t' || !unicode.IsControl(r):
			return r
		default:
			return -1
		}
	}, strings.ReplaceAll(text, "\r\n", "\n")))
	switch {
	case p.keyboard == nil:
		return "", errNoKeyboard
	case text == "":
		return "", session.Refuse(session.Invalid, "empty_reply", "there is no text to send")
	case p.keyboard.Literal == nil:
		return text, nil
	default:
		return p.keyboard.Literal(text)
	}
}

// idle objects unless the input has the keys, and nothing runs that could open a dialog.
func (p *pane) idle(seen sight) error {
	switch {
	case p.row.Status == session.Blocked || seen.State == agent.InDialog:
		return session.ErrDialogOpen
	case p.row.Status == session.Working || seen.Working:
		return ErrBusy
	default:
		return atInput(seen)
	}
}

func (p *pane) idleAndEmpty(seen sight) error {
	if err := p.idle(seen); err != nil || seen.State == agent.Empty {
		return err
	}
	return errDraft
}

// emptyInput sets a draft aside, or clears it if it is the leftover. It returns the keys that bring it back.
func (p *pane) emptyInput(ctx context.Context, leftover string) (bringBack []session.Key, err error) {
	pressed := false
	err = p.send(ctx, redrawTime, p.idle, func(seen sight) error {
		pressed, bringBack = seen.State == agent.Draft, nil
		switch {
		case seen.State == agent.Empty:
			return nil
		case p.keyboard.Clear != nil && squeezed(seen.Text) == squeezed(leftover):
			return p.press(ctx, seen, p.keyboard.Clear...)
		case seen.SetAside != nil:
			bringBack = seen.BringBack
			return p.press(ctx, seen, seen.SetAside...)
		default:
			return errDraft
		}
	})
	if err != nil || !pressed {
		return nil, err
	}
	_, err = p.await(ctx, reactionTime, func(seen sight) error {
		if seen.State == agent.Draft || seen.State == agent.Unrecognised {
			return errDraft
		}
		return nil
	})
	return bringBack, err
}

// submit sends text once the input shows it and nothing else, and waits until the agent has taken it.
func (p *pane) submit(ctx context.Context, text string, bringBack []session.Key) error {
	_, err := p.await(ctx, reactionTime, func(seen sight) error {
		if seen.State == agent.InDialog {
			return nil // there is no use in waiting
		}
		return p.holds(seen, text)
	})
	before := p.own.TurnStarted(p.row.ID)
	for taken := false; err == nil && !taken; {
		time.Sleep(pasteTime)
		taken, err = p.pressSubmit(ctx, text, bringBack, before)
	}
	if err != nil {
		return err
	}
	// The next reply must find the session working.
	_, _ = p.await(ctx, statusTime, func(sight) error {
		if p.row.InTurn() || p.own.TurnStarted(p.row.ID) > before {
			return nil
		}
		return errNotTaken
	})
	return nil
}

// pressSubmit waits for what the keys do. Without an error, text is either taken, or still in the
// input with a new line: a slow agent has read the keys as a part of the paste.
func (p *pane) pressSubmit(ctx context.Context, text string, bringBack []session.Key, lastTurn session.Time) (taken bool, err error) {
	var typed string
	err = p.send(ctx, redrawTime, func(seen sight) error { return p.holds(seen, text) }, func(seen sight) error {
		typed = seen.Text
		return p.press(ctx, seen, slices.Concat(p.keyboard.Submit, bringBack)...)
	})
	if err != nil {
		return false, err
	}
	untaken := func(seen sight) error {
		// A dialog proves nothing: it may have swallowed the keys.
		gone := seen.State == agent.Empty || seen.State == agent.Draft && (seen.Working || !strings.Contains(squeezed(seen.Text), squeezed(typed)))
		taken = gone || p.own.TurnStarted(p.row.ID) > lastTurn
		brokeLine := bringBack == nil && seen.Text != typed && strings.HasSuffix(seen.Text, "\n")
		if taken || brokeLine {
			return nil
		}
		return errNotTaken
	}
	for deadline := time.Now().Add(reactionTime); ; time.Sleep(lookInterval) {
		_, err = p.await(ctx, time.Until(deadline), untaken)
		// A first prompt names its session, and the screen may show that name before we have heard it.
		if !errors.Is(err, errShared) || time.Now().After(deadline) {
			return taken, err
		}
		if p.own.TurnStarted(p.row.ID) > lastTurn {
			return true, nil
		}
	}
}

// holds objects unless an idle input shows text.
func (p *pane) holds(seen sight, text string) error {
	if err := p.idle(seen); err != nil || seen.State == agent.Draft && endsWith(text, seen.Text) {
		return err
	}
	return errOtherText
}

// attachment matches what an input shows in place of a long paste, or of an image's path.
var attachment = lazyregexp.New(`\[(Pasted|[Pp]aste#|Image|\.\.\.Truncated)[^\]]*\]`)

// endsWith reports whether an input shows the end of text, and nothing else. The start may have scrolled away.
func endsWith(text, shown string) bool {
	parts := attachment.Split(squeezed(shown), -1)
	return (parts[0] == "" || strings.Contains(squeezed(text), parts[0])) && strings.HasSuffix(squeezed(text), parts[len(parts)-1])
}

// squeezed returns text without what wrapping adds, and what a screen may not keep: spaces, marks and invisible characters.
func squeezed(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.Mark, unicode.Cf) {
			return -1
		}
		return r
	}, text)
}
