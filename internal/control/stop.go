package control

import (
	"cmp"
	"context"
	"errors"

	"whowaits/internal/auth"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

// The verbs that end a turn or a session.
const (
	stopping = "stop"
	closing  = "close"
)

// StopTurn ends a session's running turn, and keeps the session.
func (c *Controller) StopTurn(ctx context.Context, by auth.Device, sessionID string) error {
	_, err := c.route(ctx, by, c.holder(sessionID), Request{Verb: stopping, SessionID: sessionID})
	return err
}

// CloseSession ends a session that we started.
func (c *Controller) CloseSession(ctx context.Context, by auth.Device, sessionID string) error {
	_, err := c.route(ctx, by, c.holder(sessionID), Request{Verb: closing, SessionID: sessionID})
	return err
}

func (c *Controller) stopTurn(ctx context.Context, by auth.Device, sessionID string) error {
	if err := c.Stop(ctx, by, sessionID, ""); !errors.Is(err, session.ErrNotFound) {
		return err
	}
	row := c.Hub.Own().Row(sessionID)
	switch {
	case row == nil:
		return session.ErrNotFound
	case row.Status == session.Done || row.Status == session.Idle:
		return session.Refuse(session.Conflict, "not_running", "no turn is running")
	case !row.Able(session.CanStop):
		return unable(row, session.CanStop, "not_stoppable", "there is no way to stop this session from here")
	}
	_, err := c.apply(ctx, by, func() (session.Act, error) {
		return session.Act{SessionID: sessionID, Decision: session.Stopped}, deliver(ctx, func(ctx context.Context) error {
			observation, _ := c.Hub.Stopper(sessionID)
			if source, stops := c.sources[observation.Route].(session.Stopper); stops {
				return source.Stop(ctx, observation)
			}
			return c.terminals.Stop(ctx, sessionID)
		})
	})
	return err
}

func (c *Controller) closeSession(ctx context.Context, by auth.Device, sessionID string) error {
	if err := c.Close(ctx, by, sessionID, ""); !errors.Is(err, session.ErrNotFound) {
		return err
	}
	row := c.Hub.Own().Row(sessionID)
	if row == nil {
		return session.ErrNotFound
	}
	return unable(row, session.CanClose, "not_hosted", "whowaits closes only the sessions that it started")
}

// unable refuses what a row cannot do, with the row's own reason if it has one.
func unable(row *live.Row, to session.Ability, code, otherwise string) error {
	return session.Refuse(session.Conflict, code, "%s", cmp.Or(row.WhyNot[to], otherwise))
}

// deliver calls send, which goes on if the caller leaves.
func deliver(ctx context.Context, send func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deliveryTime)
	defer cancel()
	return undelivered(send(ctx))
}
