package control

import (
	"context"
	"encoding/json"

	"whowaits/internal/auth"
	"whowaits/internal/session"
)

// Relay has another machine carry out a request, at most once, and returns its result.
type Relay interface {
	Send(ctx context.Context, to session.Machine, r Request) (Result, error)
}

// Result is what came of a Request.
type Result struct {
	Act session.Act `json:"Act"`
	// Value is what a verb that has an Argument returned.
	Value json.RawMessage `json:"Value,omitempty"`
}

// holder returns the other machine that a session is live on, or nil.
func (c *Controller) holder(sessionID string) *session.Machine {
	if row := c.Hub.Row(sessionID); row != nil && row.Remote {
		return &row.Machine
	}
	return nil
}

// route checks the role, and has a request done on a machine, which is this one if nil.
func (c *Controller) route(ctx context.Context, by auth.Device, on *session.Machine, r Request) (Result, error) {
	if !by.Role.Allows(auth.Operator) {
		return Result{}, errReadOnly
	}
	r.DeviceID, r.DeviceName = by.ID, by.Name
	if on != nil {
		return c.Relay.Send(ctx, *on, r)
	}
	return c.Execute(ctx, r)
}

// call is route for a verb that takes and returns values of its own. See serve.
func call[Out any](ctx context.Context, c *Controller, by auth.Device, on *session.Machine, verb, sessionID string, in any) (out Out, err error) {
	argument, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	result, err := c.route(ctx, by, on, Request{Verb: verb, SessionID: sessionID, Argument: argument})
	if err == nil {
		err = json.Unmarshal(result.Value, &out)
	}
	return out, err
}

// serve is the other end of call.
func serve[In, Out any](ctx context.Context, by auth.Device, r Request, do func(context.Context, auth.Device, string, In) (Out, error)) (result Result, err error) {
	var in In
	if err := json.Unmarshal(r.Argument, &in); err != nil {
		return result, err
	}
	out, err := do(ctx, by, r.SessionID, in)
	if err == nil {
		result.Value, err = json.Marshal(out)
	}
	return result, err
}
