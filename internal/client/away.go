package client

import (
	"context"
	"net/http"

	"whowaits/internal/server/wire"
)

// Away returns the state of away mode.
func (c *Client) Away(ctx context.Context) (wire.Away, error) {
	return get[wire.Away](ctx, c, "/api/away", nil)
}

// SetAway switches away mode, on every machine that shares the database.
func (c *Client) SetAway(ctx context.Context, request wire.AwayRequest) (wire.Away, error) {
	return call[wire.Away](ctx, c, http.MethodPut, "/api/away", request)
}
