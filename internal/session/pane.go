package session

import (
	"context"
	"errors"
)

// Panes is a multiplexer: tmux or Herdr.
type Panes interface {
	Focuser
	// Look reads what a pane shows and runs now.
	Look(ctx context.Context, t Terminal) (Screen, error)
	// Paste sends input byte for byte. It is text in bracketed pastes, as an agent's Keyboard makes them.
	Paste(ctx context.Context, t Terminal, guard Guard, input string) error
	// Press sends keys.
	Press(ctx context.Context, t Terminal, guard Guard, keys ...Key) error
}

// Guard is what must still hold of a pane when input is sent to it. A multiplexer tests it in one
// step with the sending if it can, or else just before, and returns ErrPaneChanged if it fails.
type Guard struct {
	Occupant string   // as in the Screen that was looked at
	Lines    []string // each is still a whole line of the screen
}

// ErrPaneChanged says that nothing was sent, since a Guard failed.
var ErrPaneChanged = errors.New("the pane changed before anything was sent")

// Key is a key by its name in tmux: one of the constants, a digit, or a letter after "C-".
type Key string

// The keys that have a name.
const (
	Enter     Key = "Enter"
	Escape    Key = "Escape"
	Tab       Key = "Tab"
	Space     Key = "Space"
	Backspace Key = "BSpace"
	Up        Key = "Up"
	Down      Key = "Down"
	Left      Key = "Left"
	Right     Key = "Right"
)
