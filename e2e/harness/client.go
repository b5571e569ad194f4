package harness

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
)

// Client is the typed client, with a way to send what that has no method for:
// the other dialects, and malformed input.
type Client struct{ *client.Client }

// NewClient returns a Client of the server at a URL. An empty token sends no bearer.
func NewClient(url, token string) Client { return Client{client.New(url, token)} }

// As returns a client of the same server with another token.
func (c Client) As(token string) Client { return NewClient(c.URL, token) }

// Get decodes the answer to a GET into out. A nil out reads and drops it.
func (c Client) Get(ctx context.Context, path string, out any) error {
	return c.Send(ctx, http.MethodGet, path, nil, out)
}

// Post sends body as it is, and treats the answer as Get does.
func (c Client) Post(ctx context.Context, path, body string, out any) error {
	return c.Send(ctx, http.MethodPost, path, []byte(body), out)
}

// Delete sends a DELETE, and drops the answer.
func (c Client) Delete(ctx context.Context, path string) error {
	return c.Send(ctx, http.MethodDelete, path, nil, nil)
}

// Pages follows the cursor of /api/agents to the end.
func (c Client) Pages(ctx context.Context, query url.Values) ([]wire.SessionPage, error) {
	var pages []wire.SessionPage
	next := url.Values{}
	maps.Copy(next, query)
	for {
		page, err := c.Sessions(ctx, next)
		if err != nil {
			return nil, err
		}
		pages = append(pages, page)
		if page.Next == nil {
			return pages, nil
		}
		next.Set("before", *page.Next)
	}
}

// Events is an open /api/events stream.
type Events struct {
	io.Closer
	lines *bufio.Reader
}

// Events opens the stream, which lasts until Close or the end of ctx.
func (c Client) Events(ctx context.Context) (*Events, error) {
	body, err := c.Client.Events(ctx)
	if err != nil {
		return nil, err
	}
	return &Events{Closer: body, lines: bufio.NewReader(body)}, nil
}

// Next waits for an event and returns its rows: all of them in a snapshot, and
// those that differ in a change.
func (e *Events) Next() ([]wire.Live, error) {
	for {
		line, err := e.lines.ReadString('\n')
		if err != nil {
			return nil, fmt.Errorf("read /api/events: %w", err)
		}
		if data, ok := strings.CutPrefix(line, "data:"); ok {
			var change wire.LiveChange
			err := json.Unmarshal([]byte(data), &change)
			return change.Sessions, err
		}
	}
}
