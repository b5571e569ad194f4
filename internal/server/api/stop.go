package api

import "context"

func (a *API) stop(ctx context.Context, in *IDPath) error {
	return a.Control.StopTurn(ctx, deviceOf(ctx), in.ID)
}

func (a *API) close(ctx context.Context, in *IDPath) error {
	return a.Control.CloseSession(ctx, deviceOf(ctx), in.ID)
}
