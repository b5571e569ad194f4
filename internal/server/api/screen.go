package api

import (
	"context"

	"whowaits/internal/control"
	"whowaits/internal/server/wire"
)

func (a *API) getScreen(ctx context.Context, in *IDPath) (*wire.Screen, error) {
	view, err := a.Control.Screen(ctx, deviceOf(ctx), in.ID)
	return &wire.Screen{ID: view.ID, Text: view.Text}, err
}

type keysInput struct {
	IDPath
	Body wire.KeysRequest
}

func (a *API) pressKeys(ctx context.Context, in *keysInput) (*wire.Act, error) {
	act, err := a.Control.Press(ctx, deviceOf(ctx), in.ID, control.KeysRequest{ScreenID: in.Body.ScreenID, Keys: in.Body.Keys})
	return new(actOf(act)), err
}
