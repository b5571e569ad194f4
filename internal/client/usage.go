package client

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"whowaits/internal/server/wire"
)

// Usage sums up tokens and cost.
func (c *Client) Usage(ctx context.Context, query url.Values) (wire.Usage, error) {
	return get[wire.Usage](ctx, c, "/api/usage", query)
}

// UsageFile is Usage as the daemon writes it, in the format that query names.
func (c *Client) UsageFile(ctx context.Context, query url.Values) (io.ReadCloser, error) {
	return c.open(ctx, http.MethodGet, "/api/usage?"+query.Encode(), nil)
}
