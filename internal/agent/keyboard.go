package agent

import "whowaits/internal/session"

// Keyboard says how to type at an agent that runs in a terminal.
type Keyboard struct {
	// Read tells what would become of keys. It must recognise the input positively, where the
	// agent draws it and not in the conversation above, and say Unrecognised when in doubt.
	Read func(session.Screen) Input
	// Literal returns what to paste so that the agent takes text as a prompt: not as a command of its
	// own or of a shell, and with no pop-up open. It may refuse. If it is nil, text is pasted as it is.
	Literal func(text string) (string, error)
	// Submit sends what the input holds.
	Submit []session.Key
	// Stop ends a turn. Its keys are pressed one by one, while the screen shows that the turn runs.
	Stop []session.Key
}

// Input is the state of an agent's input.
type Input struct {
	State InputState
	// Text is what a Draft shows, with "\n" between the screen's lines.
	Text string
	// Working says that the screen shows a turn, or other work that could open a dialog.
	Working bool
	// Anchors are whole lines of the screen that a dialog would displace. They must not change by themselves.
	Anchors []string
	// SetAside empties a Draft without losing it. It is nil if nothing does, and then a reply is refused.
	// BringBack puts it into the empty input again, and is nil if the agent does that after a prompt.
	SetAside, BringBack []session.Key
}

// InputState is what an agent does with keys at present.
type InputState int

// The states.
const (
	Unrecognised InputState = iota
	Empty                   // the input has the keys, and holds nothing
	Draft                   // the input has the keys, and holds text that Submit would send as a prompt
	InDialog                // keys would answer something
	InMode                  // the input is there, but in shell mode, a search, a pop-up or the like
)
