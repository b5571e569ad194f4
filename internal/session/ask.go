package session

import (
	"context"
	"errors"
)

// MaxAskDetail bounds Ask.Detail, in bytes. A source leaves a longer ask to the
// terminal, since nobody should allow what they cannot read.
const MaxAskDetail = 1 << 20

// Ask is what a blocked session wants to know.
type Ask struct {
	// ID names this one ask: an identical one that follows has another. It stays the
	// same across our restarts.
	ID      string   `json:"ID"`
	Kind    Reason   `json:"Kind"`
	Summary string   `json:"Summary"` // one line
	Options []string `json:"Options"` // the answers to the first question, for an ask that is only shown
	// Action is what is asked for, or nil if that is not known.
	Action *Action `json:"Action,omitempty"`

	// The rest is given where the ask can be answered from outside.
	At        Time     `json:"At"`
	Subagent  string   `json:"Subagent"` // who asks, if not the session itself
	Detail    string   `json:"Detail"`   // the whole command, diff or dialog
	Choices   []Choice `json:"Choices"`
	Questions []Query  `json:"Questions"`
}

// Choice is one way to answer a request for permission, or a dialog. With none, an
// ask is allowed or denied once.
type Choice struct {
	ID      string `json:"ID"`
	Label   string `json:"Label"`
	Allows  bool   `json:"Allows"`
	Lasting bool   `json:"Lasting"` // it also decides later asks, so it is never picked by default
}

// Query is one question of an ask.
type Query struct {
	Text     string        `json:"Text"`
	Header   string        `json:"Header"`
	Multiple bool          `json:"Multiple"`
	Options  []QueryOption `json:"Options"`
}

// QueryOption is one answer that a question offers.
type QueryOption struct {
	Label       string `json:"Label"`
	Description string `json:"Description"`
}

// Answer is the user's decision, checked against its ask.
type Answer struct {
	Ask    Ask        `json:"Ask"`
	Allow  bool       `json:"Allow"`
	Choice Choice     `json:"Choice"` // set if the ask has choices
	Picks  [][]string `json:"Picks"`  // if allowed, for each question the labels, or the user's own words
	// Message tells the agent why it was denied.
	Message string `json:"Message"`
	// Interrupt has a denial end the turn too. Only a hook takes it.
	Interrupt bool `json:"Interrupt,omitempty"`
}

// ErrStopPending is no failure: a Stopper returns it for a stop that is taken, and has yet to act.
var ErrStopPending = errors.New("the turn ends after the tool call that is running, or else after the next one")

// ErrStaleAsk says that an ask is no longer open, and that nothing was done.
var ErrStaleAsk error = Refuse(Conflict, "stale_ask", "that ask is no longer open")

// ErrDialogOpen says that text was not sent, because Enter would answer a dialog.
var ErrDialogOpen error = Refuse(Conflict, "dialog_open", "a dialog is open, and text would answer it; answer that first")

// Answerer is a source that takes answers to the Asks of its observation w. It applies
// an answer to exactly that ask or returns ErrStaleAsk, and never applies two to one.
type Answerer interface {
	Answer(ctx context.Context, w Observation, a Answer) error
}

// Replier is a source that sends text to the session of its observation w, as a prompt.
type Replier interface {
	Reply(ctx context.Context, w Observation, text string) error
}

// Focuser brings a terminal of one kind to the front.
type Focuser interface {
	Focus(ctx context.Context, t Terminal) error
}

// Act is the record of something that a device did to a session.
type Act struct {
	At         Time     `json:"At"`
	SessionID  string   `json:"SessionID"`
	DeviceID   string   `json:"DeviceID"`
	DeviceName string   `json:"DeviceName"`
	Decision   Decision `json:"Decision"`
	AskID      string   `json:"AskID"`
	Summary    string   `json:"Summary"` // empty for a reply
	Text       string   `json:"Text"`    // the choice, the answers, the reason or the reply
	// Queued is the id of the Prompt that a reply was stored as, if it was. It is not part of the record.
	Queued string `json:"Queued,omitempty"`
}

// Decision is what an Act did.
type Decision string

// The decisions.
const (
	Allowed Decision = "allow"
	Denied  Decision = "deny"
	Replied Decision = "reply"

	Started  Decision = "start" // or continued
	Stopped  Decision = "stop"
	Withdrew Decision = "withdraw" // a prompt
	Closed   Decision = "close"
	SetAway  Decision = "away" // of no session
)
