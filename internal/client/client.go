// Package client is the typed client of the daemon's /api, for the CLI, the MCP server and the tests.
// A refusal comes back as a *wire.Error. Empty values of a query are not sent.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"

	"whowaits/internal/server/https"
	"whowaits/internal/server/wire"
	"whowaits/internal/sys/datadir"
)

// Timeout is how long the daemon may take to answer.
const Timeout = time.Minute

const wrongToken = "the daemon was started with another token; set WHOWAITS_TOKEN to it"

// Client calls one daemon. An empty Token sends no bearer.
type Client struct {
	datadir.Address
	Token string
	http  *http.Client
}

// New returns a client of the daemon at a URL.
func New(url, token string) *Client {
	return &Client{datadir.Address{URL: url}, token, http.DefaultClient}
}

// Connect finds the daemon that runs on a data folder. An empty token stands for the folder's own.
func Connect(dir datadir.Dir, token string) (*Client, error) {
	daemon, err := dir.Daemon()
	if errors.Is(err, datadir.ErrNoDaemon) {
		return nil, fmt.Errorf(`%w on %s; start one with "whowaits serve"`, err, dir)
	} else if err != nil {
		return nil, fmt.Errorf("cannot find the daemon: %w", err)
	}
	direct := &http.Transport{ResponseHeaderTimeout: Timeout} // with no proxy, which would be sent the token
	if daemon.Certificate != nil {
		direct.TLSClientConfig, err = https.Client(daemon.Certificate)
		if err != nil {
			return nil, err
		}
	}
	if token == "" {
		token, err = dir.Token()
		if err != nil {
			return nil, errors.New(wrongToken)
		}
	}
	return &Client{daemon.Address, token, &http.Client{Transport: direct}}, nil
}

// Close ends the connections that are kept for reuse.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Send sends body as it is, and decodes the answer into answer, unless that is nil.
// It is for the other dialects and for malformed requests: the routes of /api have methods.
func (c *Client) Send(ctx context.Context, method, path string, body []byte, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	content, err := c.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	text, err := io.ReadAll(content)
	if err != nil || answer == nil {
		return err
	}
	return json.Unmarshal(text, answer)
}

// open returns the body of a successful answer, which may take any time to read.
func (c *Client) open(ctx context.Context, method, path string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("the daemon at %s does not answer: %w", c.URL, errors.Unwrap(err))
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer func() { _ = response.Body.Close() }()
	refusal := &wire.Error{Status: response.StatusCode, Message: response.Status}
	_ = json.NewDecoder(response.Body).Decode(refusal) // failing that, the status says it
	if refusal.Status == http.StatusUnauthorized {
		refusal.Message = wrongToken
	}
	return nil, refusal
}

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (T, error) {
	query = maps.Clone(query)
	maps.DeleteFunc(query, func(key string, _ []string) bool { return query.Get(key) == "" })
	return call[T](ctx, c, http.MethodGet, path+"?"+query.Encode(), nil)
}

// call sends request as JSON, unless it is nil.
func call[T any](ctx context.Context, c *Client, method, path string, request any) (answer T, err error) {
	var body []byte
	if request != nil {
		body, err = json.Marshal(request)
		if err != nil {
			return answer, err
		}
	}
	err = c.Send(ctx, method, path, body, &answer)
	return answer, err
}
