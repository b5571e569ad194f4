package terminal

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"

	"whowaits/internal/session"
)

var errStaleScreen = session.Refuse(session.Conflict, "stale_screen", "the screen has changed, or has had its keys already; nothing was pressed")

var views sync.Map

// View is a pane as a user is shown it.
type View struct {
	// ID is good for one Press, and for as long as only a spinner or a clock moves.
	ID   string `json:"ID"`
	Text string `json:"Text"`
}

// View reads a session's pane.
func (d *Driver) View(ctx context.Context, sessionID string) (View, error) {
	row, panes, err := d.find(sessionID)
	if err != nil {
		return View{}, err
	}
	// With the lock, a screen from before a Press never gets the id for after it.
	unlock, err := d.locks.lock(ctx, row.Terminal)
	if err != nil {
		return View{}, err
	}
	defer unlock()
	screen, err := panes.Look(ctx, row.Terminal)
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
	row, panes, err := d.find(sessionID)
	if err != nil {
		return err
	}
	unlock, err := d.locks.lock(ctx, row.Terminal)
	if err != nil {
		return err
	}
	defer unlock()
	screen, err := panes.Look(ctx, row.Terminal)
	if err != nil {
		return err
	}
	if d.screenID(sessionID, screen) != screenID {
		return errStaleScreen
	}
	views.Delete(sessionID) // a key may leave the screen as it is, and must still not be pressed twice
	err = panes.Press(ctx, row.Terminal, session.Guard{Occupant: screen.Occupant, Lines: lastStillLines(screen.Lines)}, keys...)
	if errors.Is(err, session.ErrPaneChanged) {
		return errStaleScreen
	}
	return err
}

func (d *Driver) screenID(sessionID string, screen session.Screen) string {
	salt, _ := views.LoadOrStore(sessionID, rand.Text())
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", salt, screen.PID, stillText(screen.Lines)))
	return fmt.Sprintf("%x", sum[:12])
}
