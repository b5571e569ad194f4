package session

import (
	"errors"
	"fmt"
	"time"
)

// ErrNotFound says that no session has the id asked for.
var ErrNotFound = errors.New("no such session")

// ErrNoDatabase says that a shared database cannot be used just now. A write that
// fails with it may have been committed. It comes with a Refusal that says why.
var ErrNoDatabase = errors.New("the database is unavailable")

// Refusal is an error that the caller can act on. Each wire dialect maps its Kind
// to a status, and passes on the rest.
type Refusal struct { //nolint:errname // callers name it often
	Kind    RefusalKind    `json:"Kind"`
	Code    string         `json:"Code"` // may be empty
	Message string         `json:"Message"`
	Facts   map[string]any `json:"Facts"` // more fields for the answer
	// RetryAfter, unless zero, is when to try again.
	RetryAfter time.Duration `json:"RetryAfter"`
}

// RefusalKind is the sort of a Refusal.
type RefusalKind int

// The kinds of refusal.
const (
	Invalid RefusalKind = iota + 1
	Forbidden
	Missing
	Conflict
	TooLarge
	TooOften
	AgentFailed
	Unavailable
	TimedOut
)

// Refuse returns a refusal whose message is formatted as by fmt.Sprintf.
func Refuse(kind RefusalKind, code, format string, args ...any) *Refusal {
	return &Refusal{Kind: kind, Code: code, Message: fmt.Sprintf(format, args...)}
}

func (r *Refusal) Error() string { return r.Message }

// With adds a fact to r, and returns r.
func (r *Refusal) With(name string, value any) *Refusal {
	if r.Facts == nil {
		r.Facts = map[string]any{}
	}
	r.Facts[name] = value
	return r
}

// Retry says when to try again, and returns r.
func (r *Refusal) Retry(after time.Duration) *Refusal {
	r.RetryAfter = after
	return r
}
