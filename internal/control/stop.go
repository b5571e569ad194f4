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

// StopTurn ends a session's running turn, and keeps the session. If the turn does not end at once, note says when.
func (c *Controller) StopTurn(ctx context.Context, by auth.Device, sessionID string) (note string, err error) {
	return call[string](ctx, c, by, c.holder(sessionID), stopping, sessionID, struct{}{})
}

// CloseSession ends a session that we started.
func (c *Controller) CloseSession(ctx context.Context, by auth.Device, sessionID string) error {
	_, err := c.route(ctx, by, c.holder(sessionID), Request{Verb: closing, SessionID: sessionID})
	return err
}

func (c *Controller) endTurn(ctx context.Context, by auth.Device, sessionID string, _ struct{}) (note string, err error) {
	if c.Host != nil {
		if err := c.Stop(ctx, by, sessionID, ""); !errors.Is(err, session.ErrNotFound) {
			return "", err
		}
	}
	row := c.Hub.Own().Row(sessionID)
	switch {
	case row == nil:
		return "", session.ErrNotFound
	case row.Status == session.Done || row.Status == session.Idle:
		return "", session.Refuse(session.Conflict, "not_running", "no turn is running")
	case !row.Able(session.CanStop):
		return "", unable(row, session.CanStop, "not_stoppable", "there is no way to stop this session from here")
	}
	stop := func(ctx context.Context) error {
		observation, _ := c.Hub.Stopper(sessionID)
		source, stops := c.sources[observation.Route].(session.Stopper)
		if !stops {
			return c.terminals.Stop(ctx, sessionID)
		}
		err := source.Stop(ctx, observation)
		if errors.Is(err, session.ErrStopPending) {
			note, err = err.Error(), nil
		}
		return err
	}
	_, err = c.apply(ctx, by, func() (session.Act, error) {
		err := c.queue.Stop(sessionID, func() error { return deliver(ctx, stop) })
		return session.Act{SessionID: sessionID, Decision: session.Stopped, Text: note}, err
	})
	return note, err
}

func (c *Controller) closeSession(ctx context.Context, by auth.Device, sessionID string) error {
	if c.Host != nil {
		if err := c.Close(ctx, by, sessionID, ""); !errors.Is(err, session.ErrNotFound) {
			c.queue.SaveBriefly(ctx) // other machines read what is now held from the store
			return err
		}
	}
	row := c.Hub.Own().Row(sessionID)
	if row == nil {
		return session.ErrNotFound
	} else if !row.Terminal.Ours {
		return unable(row, session.CanClose, "not_hosted", "whowaits closes only the sessions that it started")
	}
	if _, served := c.Hub.Stopper(sessionID); served && row.Able(session.CanStop) {
		// An agent's shared server would run the turn on without its terminal. The window closes even if this fails.
		_, _ = c.endTurn(ctx, by, sessionID, struct{}{})
	}
	_, err := c.apply(ctx, by, func() (session.Act, error) {
		err := deliver(ctx, func(ctx context.Context) error { return c.Starter.Windows.Close(ctx, sessionID) })
		return session.Act{SessionID: sessionID, Decision: session.Closed}, err
	})
	return err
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
