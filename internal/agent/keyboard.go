package agent

import (
	"cmp"
	"slices"
	"strings"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// Keyboard says how to type at an agent that runs in a terminal. A dialog may open, or the agent
// exit, while keys are on their way, so it is best if none of them would confirm a dialog or end a shell's line.
type Keyboard struct {
	// Read tells what would become of keys. It must recognise the input positively, where the
	// agent draws it and not in the conversation above, and say Unrecognised when in doubt.
	Read func(session.Screen) Input
	// Literal returns what to paste so that the agent takes text as a prompt: not as a command of its
	// own or of a shell, and with no pop-up open. It may refuse. If it is nil, text is pasted as it is.
	Literal func(text string) (string, error)
	// LineBreak is the escape sequence of a key that breaks the input's line. A text of up to
	// MostPastes lines is then pasted line by line, with that key between, and has no line end in it.
	LineBreak  string
	MostPastes int
	// LongestPaste is how many characters each of those pastes may have. Zero means 500: agents take more for an attachment.
	LongestPaste int
	// MostBytes, unless zero, is how long all those pastes and keys may be together.
	MostBytes int
	// KeepsReturns says that it does not turn the carriage returns of a paste into line feeds, so those are sent.
	KeepsReturns bool
	// Submit sends what the input holds.
	Submit []session.Key
	// Clear empties a Draft, and may lose it. It is only used on text that the user did not leave there.
	Clear []session.Key
	// Stop ends a turn. Its keys are pressed one by one: the second only if the screen still shows Working.
	Stop []session.Key
	// StopNeedsEmpty says that Stop would act on a Draft, and not on the turn.
	StopNeedsEmpty bool
	// LimitMenu, if set, matches a screen that ends with the menu which the agent opens when it hits a limit. Escape must close that.
	LimitMenu *lazyregexp.Regexp
	// PlanMenu, if set, matches a line of a dialog that asks about a plan, and that the user can close without the
	// agent's feed hearing of it. A denial of that plan with no message must only end the wait.
	PlanMenu *lazyregexp.Regexp
	// Detached says that a session's process may have no terminal, and be the child of the one that draws the screen.
	Detached bool
	// Shown, if set, returns the title of the session that is on a screen, as its Observation has it. It is for an agent that holds several in one pane.
	Shown func(session.Screen) (title string, known bool)
	// TitleStatus, if set, reads what the agent calls its terminal: Blocked, Working, or else Unknown.
	// It is for an agent whose hooks tell of no approval.
	TitleStatus func(title string) session.Status
	// TitleNames, if set with TitleStatus, reports whether that title is that of a session with this name.
	TitleNames func(title, name string) bool
	// Answer is for the Asks of observations whose Route is PaneRoute. It may refuse an answer. next is called with one
	// screen after another, and returns session.ErrStaleAsk once the ask has closed, whatever the screen shows.
	Answer func(session.Observation, session.Answer) (next func(session.Screen) (Step, error), err error)
}

// PaneRoute is the Route of asks that are answered with keys in the session's pane.
const PaneRoute = "pane"

// Step is what to press next for an answer.
type Step struct {
	Keys    []session.Key // none while the screen does not show the ask
	Decides bool          // or else they only move the cursor
	Anchors []string      // as in Input
}

// Pastes returns what a terminal sends to put text into the input.
func (k *Keyboard) Pastes(text string) string {
	const begin, end = "\x1b[200~", "\x1b[201~"
	var input strings.Builder
	pastes := 0
	for i, line := range strings.Split(text, "\n") {
		if i > 0 {
			input.WriteString(k.LineBreak)
		}
		for piece := range slices.Chunk([]rune(line), cmp.Or(k.LongestPaste, 500)) {
			input.WriteString(begin + string(piece) + end)
			pastes++
		}
	}
	if pastes > k.MostPastes || k.MostBytes > 0 && input.Len() > k.MostBytes {
		if !k.KeepsReturns {
			text = strings.ReplaceAll(text, "\n", "\r")
		}
		return begin + text + end
	}
	return input.String()
}

// Input is the state of an agent's input.
type Input struct {
	State InputState
	// Text is what a Draft shows, with "\n" between the screen's lines.
	Text string
	// Working says that the screen shows a turn, or other work that could open a dialog.
	Working bool
	// Inserting says that the input is in Vim's insert mode, so that a first Esc only leaves that.
	Inserting bool
	// Anchors are whole lines of the screen that a dialog would displace. They should not change by themselves.
	Anchors []string
	// SetAside empties a Draft without losing it. It is nil if nothing does, and then a reply is refused.
	// BringBack puts it into the input again. It is pressed right behind Submit, before the new turn
	// can open a dialog, and is nil if the agent does that by itself.
	SetAside, BringBack []session.Key
	// Close is set InDialog if Stop would close the dialog, and let the turn go on. It is the key to close it with first.
	Close session.Key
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
