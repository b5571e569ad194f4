package herdr

import (
	"encoding/json"
	"errors"
	"fmt"

	"whowaits/internal/session"
)

// Error is a refusal by Herdr.
type Error struct {
	Code    string `json:"code"` // such as agent_blocked; an open set
	Message string `json:"message"`
}

// Error gives the refusal as one line that is safe to print.
func (e *Error) Error() string {
	return session.Excerpt(e.Code+": "+e.Message, session.SummaryLength)
}

// refused reports whether err is a refusal with this code.
func refused(err error, code string) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Code == code
}

// frame is one line from Herdr: a reply, a refusal or an event.
type frame struct {
	Result *json.RawMessage `json:"result"`
	Error  *Error           `json:"error"`
	Event  string           `json:"event"`
	Data   json.RawMessage  `json:"data"`
}

// parseFrame decodes a line, and returns a refusal as an *Error.
func parseFrame(line []byte) (f frame, err error) {
	if err := json.Unmarshal(line, &f); err != nil {
		return frame{}, fmt.Errorf("unreadable frame: %w", err)
	}
	if f.Error != nil {
		return frame{}, f.Error
	}
	return f, nil
}

// statusEvent is the one kind of event that we take at its word.
const statusEvent = "pane.agent_status_changed"

// change is a status event.
type change struct {
	Pane   string `json:"pane_id"`
	Agent  string `json:"agent"`
	Status string `json:"agent_status"`

	at session.Time // when it arrived
}

// change returns the status event in f, if there is one.
func (f frame) change() (c change, ok bool) {
	ok = f.Event == statusEvent && json.Unmarshal(f.Data, &c) == nil && c.Pane != "" && c.Status != ""
	return c, ok
}
