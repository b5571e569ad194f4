package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// whyNotHosted explains an error that says only that the host has no such session.
func (a *API) whyNotHosted(id string, err error) error {
	switch row := a.Hub.Row(id); {
	case !errors.Is(err, session.ErrNotFound) || row == nil:
		return err
	case row.Remote:
		return session.OnOtherMachine(id, row.Machine)
	default:
		return session.Refuse(session.Conflict, "not_hosted", "this works only while whowaits hosts the session")
	}
}

// Unhurried is part of an input. It lifts the server's time limit from an answer that waits
// for an agent to start, which has a limit of its own.
type Unhurried struct{}

// Resolve implements huma.Resolver.
func (Unhurried) Resolve(ctx huma.Context) []error {
	_, w := humago.Unwrap(ctx)
	_ = http.NewResponseController(w).SetWriteDeadline(time.Time{}) // it fails only where there is no limit
	return nil
}

type continueInput struct {
	Unhurried
	IDPath
}

func (a *API) continueSession(ctx context.Context, in *continueInput) (*wire.Started, error) {
	record, err := a.Catalog.Find(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return &wire.Started{ID: in.ID}, a.Control.ContinueAnywhere(ctx, deviceOf(ctx), &record.Session)
}

func (a *API) getSettings(ctx context.Context, in *IDPath) (*session.Settings, error) {
	return a.changeSettings(ctx, &settingsInput{IDPath: *in})
}

type settingsInput struct {
	IDPath
	Body session.SettingsChange
}

func (a *API) changeSettings(ctx context.Context, in *settingsInput) (*session.Settings, error) {
	settings, err := a.Control.Configure(ctx, deviceOf(ctx), in.ID, in.Body)
	return &settings, err
}
