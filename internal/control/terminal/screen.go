package terminal

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"whowaits/internal/session"
)

var errStaleScreen = session.Refuse(session.Conflict, "stale_screen", "the screen has changed, or has had its keys already; nothing was pressed")

// View is a pane as a user is shown it.
type View struct {
	// ID is good for one Press, and for as long as only a spinner or a clock moves.
	ID   string `json:"ID"`
	Text string `json:"Text"`
}

// View reads a session's pane. It refuses one that the session has left, whose screen is not the session's.
func (d *Driver) View(ctx context.Context, sessionID string) (View, error) {
	p, err := d.open(ctx, sessionID) // so a screen from before a Press never gets the id for after it
	if err != nil {
		return View{}, err
	}
	defer p.unlock()
	p.viewing = true
	screen, err := p.look(ctx)
	if err != nil {
		return View{}, err
	}
	return View{ID: d.screenID(sessionID, screen), Text: session.Clean(strings.Join(screen.Lines, "\n"))}, nil
}

// Press presses the named keys in a session's pane, if that still shows the View with this id.
func (d *Driver) Press(ctx context.Context, sessionID, screenID string, names []string) error {
	keys, err := session.ParseKeys(names)
	if err != nil {
		return err
	}
	p, err := d.open(ctx, sessionID)
	if err != nil {
		return err
	}
	defer p.unlock()
	screen, err := p.look(ctx)
	if err != nil {
		return err
	}
	if d.screenID(sessionID, screen) != screenID {
		return errStaleScreen
	}
	d.views.Delete(sessionID) // a key may leave the screen as it is, and must still not be pressed twice
	err = p.panes.Press(ctx, p.terminal, session.Guard{Occupant: screen.Occupant, Lines: lastStillLines(screen.Lines)}, keys...)
	if errors.Is(err, session.ErrPaneChanged) {
		return errStaleScreen
	}
	return err
}

func (d *Driver) screenID(sessionID string, screen session.Screen) string {
	salt, _ := d.views.LoadOrStore(sessionID, rand.Text())
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", salt, screen.PID, stillText(screen.Lines)))
	return fmt.Sprintf("%x", sum[:12])
}
