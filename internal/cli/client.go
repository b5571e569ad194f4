package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"whowaits/internal/server/https"
	"whowaits/internal/server/wire"
	"whowaits/internal/sys/datadir"
)

// patience is how long the daemon may take to answer.
const patience = time.Minute

// client calls the running daemon.
type client struct {
	at    datadir.Address
	token string
	http  *http.Client
}

func (a *app) connect() (*client, error) {
	dir := datadir.Dir(a.settings.Data)
	daemon, err := dir.Daemon()
	if errors.Is(err, datadir.ErrNoDaemon) {
		return nil, fmt.Errorf(`%w on %s; start one with "whowaits serve"`, err, dir)
	} else if err != nil {
		return nil, fmt.Errorf("cannot find the daemon: %w", err)
	}
	direct := &http.Transport{ResponseHeaderTimeout: patience} // with no proxy, which would be sent the token
	if daemon.Certificate != nil {
		if direct.TLSClientConfig, err = https.Client(daemon.Certificate); err != nil {
			return nil, err
		}
	}
	c := &client{at: daemon.Address, token: a.settings.Token, http: &http.Client{Transport: direct}}
	if c.token == "" {
		if c.token, err = dir.Token(); err != nil {
			return nil, errWrongToken
		}
	}
	return c, nil
}

var errWrongToken = errors.New("the daemon was started with another token; set WHOWAITS_TOKEN to it")

func (c *client) get(ctx context.Context, path string, query url.Values, answer any) error {
	for key := range query {
		if query.Get(key) == "" {
			query.Del(key)
		}
	}
	return c.do(ctx, http.MethodGet, path+"?"+query.Encode(), nil, answer)
}

func (c *client) post(ctx context.Context, path string, body, answer any) error {
	return c.do(ctx, http.MethodPost, path, body, answer)
}

func (c *client) do(ctx context.Context, method, path string, body, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	content, err := c.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	if answer == nil {
		return nil
	}
	return json.NewDecoder(content).Decode(answer)
}

// open returns the body of a successful answer, which may take any time to read.
func (c *client) open(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.at.URL+path, &encoded)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("the daemon at %s does not answer: %w", c.at.URL, errors.Unwrap(err))
	}
	if response.StatusCode < http.StatusBadRequest {
		return response.Body, nil
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusUnauthorized {
		return nil, errWrongToken
	}
	refusal := &wire.Error{Status: response.StatusCode, Message: response.Status}
	_ = json.NewDecoder(response.Body).Decode(refusal) // failing that, the status says it
	return nil, refusal
}

// resolve returns the session with this id or, since the lists print ids short,
// the only one whose id contains it.
func (c *client) resolve(ctx context.Context, id string) (found wire.Session, err error) {
	unknown := fmt.Errorf(`no session has the id %q; "whowaits history" lists them`, id)
	// Every id contains the empty one, and a path would read dots as a folder.
	if strings.Trim(id, ".") == "" {
		return found, unknown
	}
	err = c.get(ctx, "/api/agents/"+url.PathEscape(id), nil, &found)
	if refusal, ok := errors.AsType[*wire.Error](err); !ok || refusal.Status != http.StatusNotFound {
		return found, err
	}
	var page wire.SessionPage
	if err := c.get(ctx, "/api/agents", url.Values{"id": {id}, "limit": {"2"}}, &page); err != nil {
		return found, err
	}
	switch matches := slices.Concat(page.Running, page.Sessions); len(matches) {
	case 0:
		return found, unknown
	case 1:
		return matches[0], nil
	default:
		return found, fmt.Errorf("%q is part of several ids, such as %s and %s; give more of it", id, matches[0].ID, matches[1].ID)
	}
}
