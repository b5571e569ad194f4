package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"

	"whowaits/internal/server/wire"
)

// Stop ends a session's turn.
func (c *Client) Stop(ctx context.Context, id string) error {
	return c.Send(ctx, http.MethodPost, sessionPath(id)+"/stop", nil, nil)
}

// StopWithNote is Stop, and also returns when the turn will end, if not at once.
func (c *Client) StopWithNote(ctx context.Context, id string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	content, err := c.open(ctx, http.MethodPost, sessionPath(id)+"/stop", nil)
	if err != nil {
		return "", err
	}
	defer func() { _ = content.Close() }()
	var pending wire.PendingStop
	if err := json.NewDecoder(content).Decode(&pending); !errors.Is(err, io.EOF) {
		return pending.Note, err
	}
	return "", nil
}

// CloseSession ends a session that the daemon started.
func (c *Client) CloseSession(ctx context.Context, id string) error {
	return c.Send(ctx, http.MethodPost, sessionPath(id)+"/close", nil, nil)
}

// Queue returns the prompts that are stored for a session.
func (c *Client) Queue(ctx context.Context, id string) (wire.Queue, error) {
	return get[wire.Queue](ctx, c, sessionPath(id)+"/queue", nil)
}

// SendQueued sends a held prompt, now or when the turn ends.
func (c *Client) SendQueued(ctx context.Context, id, item string) (wire.Act, error) {
	return call[wire.Act](ctx, c, http.MethodPost, sessionPath(id)+"/queue/"+url.PathEscape(item)+"/send", nil)
}

// RemoveQueued discards a prompt, if it is still in the queue.
func (c *Client) RemoveQueued(ctx context.Context, id, item string) error {
	return c.Send(ctx, http.MethodDelete, sessionPath(id)+"/queue/"+url.PathEscape(item), nil, nil)
}

// Focus brings a session's terminal to the front, on the machine that it runs on.
func (c *Client) Focus(ctx context.Context, id string) error {
	return c.Send(ctx, http.MethodPost, sessionPath(id)+"/focus", nil, nil)
}
