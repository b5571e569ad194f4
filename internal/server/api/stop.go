package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"whowaits/internal/server/wire"
)

type stopOutput struct {
	Status int
	Body   wire.PendingStop
}

func describeStop(document *huma.OpenAPI) {
	responses := document.Paths["/api/agents/{id}/stop"].Post.Responses
	responses["202"], responses["204"] = responses["200"], &huma.Response{Description: "No Content"}
	responses["202"].Description = "The stop is taken, and has yet to act"
	delete(responses, "200")
}

func (a *API) endTurn(ctx context.Context, in *IDPath) (*stopOutput, error) {
	note, err := a.Control.StopTurn(ctx, deviceOf(ctx), in.ID)
	if note != "" {
		return &stopOutput{http.StatusAccepted, wire.PendingStop{Note: note}}, err
	}
	return &stopOutput{Status: http.StatusNoContent}, err
}

func (a *API) close(ctx context.Context, in *IDPath) error {
	return a.Control.CloseSession(ctx, deviceOf(ctx), in.ID)
}
