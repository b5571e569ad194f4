package client

import (
	"context"
	"net/http"
	"net/url"

	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// Start starts a session.
func (c *Client) Start(ctx context.Context, r wire.NewSessionRequest) (wire.NewSession, error) {
	return call[wire.NewSession](ctx, c, http.MethodPost, "/api/agents", r)
}

// StartChoices returns what a session can be started with on a machine, or for "" on the daemon's.
func (c *Client) StartChoices(ctx context.Context, machine string) (session.StartChoices, error) {
	return get[session.StartChoices](ctx, c, "/api/start", url.Values{"machine": {machine}})
}

// Trust makes a folder a trusted workspace.
func (c *Client) Trust(ctx context.Context, path string) (wire.Workspace, error) {
	return call[wire.Workspace](ctx, c, http.MethodPost, "/api/workspaces", wire.WorkspaceRequest{Path: path, Trusted: true})
}
