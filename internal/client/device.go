package client

import (
	"context"
	"net/http"
	"net/url"

	"whowaits/internal/server/wire"
)

// RenameDevice gives a paired device another name.
func (c *Client) RenameDevice(ctx context.Context, id, name string) (wire.Device, error) {
	return call[wire.Device](ctx, c, http.MethodPatch, "/api/devices/"+url.PathEscape(id), wire.DeviceEdit{Name: name})
}
