package session

import "context"

// Ability is something that a user can do to a running session.
type Ability string

// The abilities.
const (
	CanAnswer Ability = "answer"
	CanReply  Ability = "reply"
	CanStop   Ability = "stop"
	CanClose  Ability = "close"
	CanScreen Ability = "screen"
	CanFocus  Ability = "focus"
)

// Stopper is a source that ends the running turn of the session of its observation w, and keeps the session.
type Stopper interface {
	Stop(ctx context.Context, w Observation) error
}
