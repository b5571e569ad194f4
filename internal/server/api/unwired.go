package api

import "context"

func (a *API) stop(ctx context.Context, in *IDPath) error {
	return a.Control.StopPlainly(ctx, deviceOf(ctx), in.ID)
}
