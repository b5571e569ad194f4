package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"whowaits/internal/auth"
	"whowaits/internal/install/doctor"
	"whowaits/internal/server/wire"
)

func sessionPath(id string) string { return "/api/agents/" + url.PathEscape(id) }

// Live returns who is waiting.
func (c *Client) Live(ctx context.Context) (wire.LiveView, error) {
	return get[wire.LiveView](ctx, c, "/api/live", nil)
}

// Events opens the stream of server-sent events, which lasts until it is closed or ctx ends.
func (c *Client) Events(ctx context.Context) (io.ReadCloser, error) {
	return c.open(ctx, http.MethodGet, "/api/events", nil)
}

// Sessions returns a page of the history.
func (c *Client) Sessions(ctx context.Context, query url.Values) (wire.SessionPage, error) {
	return get[wire.SessionPage](ctx, c, "/api/agents", query)
}

// Session returns the session with this whole id.
func (c *Client) Session(ctx context.Context, id string) (wire.Session, error) {
	return get[wire.Session](ctx, c, sessionPath(id), nil)
}

// Resolve returns the session with this id or, since the lists print ids short,
// the only one whose id contains it.
func (c *Client) Resolve(ctx context.Context, id string) (found wire.Session, err error) {
	unknown := fmt.Errorf(`no session has the id %q; "whowaits history" lists them`, id)
	// Every id contains the empty one, and a path would read dots as a folder.
	if strings.Trim(id, ".") == "" {
		return found, unknown
	}
	found, err = c.Session(ctx, id)
	if refusal, ok := errors.AsType[*wire.Error](err); !ok || refusal.Status != http.StatusNotFound {
		return found, err
	}
	page, err := c.Sessions(ctx, url.Values{"id": {id}, "limit": {"2"}})
	if err != nil {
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

// DeleteSession deletes our copy of a session for good.
func (c *Client) DeleteSession(ctx context.Context, id string) error {
	return c.Send(ctx, http.MethodDelete, sessionPath(id), nil, nil)
}

// MarkSeen marks a session's result as looked at.
func (c *Client) MarkSeen(ctx context.Context, id string) error {
	return c.Send(ctx, http.MethodPost, sessionPath(id)+"/seen", nil, nil)
}

// Snooze sets a row aside until a time, in Unix seconds. Zero wakes it.
func (c *Client) Snooze(ctx context.Context, id string, until float64) error {
	body, err := json.Marshal(wire.SnoozeRequest{Until: until})
	if err != nil {
		return err
	}
	return c.Send(ctx, http.MethodPost, sessionPath(id)+"/snooze", body, nil)
}

// Messages returns a page of a conversation.
func (c *Client) Messages(ctx context.Context, id string, query url.Values) (wire.MessagePage, error) {
	return get[wire.MessagePage](ctx, c, sessionPath(id)+"/messages", query)
}

// Calls returns a page of a session's tool calls.
func (c *Client) Calls(ctx context.Context, id string, query url.Values) (wire.CallPage, error) {
	return get[wire.CallPage](ctx, c, sessionPath(id)+"/calls", query)
}

// Export downloads a session, which may take any time.
func (c *Client) Export(ctx context.Context, id, format string, redact bool) (io.ReadCloser, error) {
	query := url.Values{"format": {format}, "redact": {strconv.FormatBool(redact)}}
	return c.open(ctx, http.MethodGet, sessionPath(id)+"/export?"+query.Encode(), nil)
}

// Resume returns the command that resumes a session.
func (c *Client) Resume(ctx context.Context, id string) (wire.Resume, error) {
	return get[wire.Resume](ctx, c, sessionPath(id)+"/resume", nil)
}

// Transcript tells whether a session's agent still has its transcript.
func (c *Client) Transcript(ctx context.Context, id string) (wire.Transcript, error) {
	return get[wire.Transcript](ctx, c, sessionPath(id)+"/transcript", nil)
}

// PutBack puts a deleted transcript back in its agent's folder.
func (c *Client) PutBack(ctx context.Context, id string) (wire.PutBack, error) {
	return call[wire.PutBack](ctx, c, http.MethodPost, sessionPath(id)+"/put-back", nil)
}

// Asks returns a session's open asks in full.
func (c *Client) Asks(ctx context.Context, id string) (wire.AskList, error) {
	return get[wire.AskList](ctx, c, sessionPath(id)+"/asks", nil)
}

// Answer answers one ask.
func (c *Client) Answer(ctx context.Context, id string, request wire.AnswerRequest) (wire.Act, error) {
	return call[wire.Act](ctx, c, http.MethodPost, sessionPath(id)+"/answer", request)
}

// Reply sends text to a session.
func (c *Client) Reply(ctx context.Context, id string, request wire.ReplyRequest) (wire.Act, error) {
	return call[wire.Act](ctx, c, http.MethodPost, sessionPath(id)+"/reply", request)
}

// Acts returns a page of who answered or replied what.
func (c *Client) Acts(ctx context.Context, id string, query url.Values) (wire.ActPage, error) {
	return get[wire.ActPage](ctx, c, sessionPath(id)+"/answers", query)
}

// Search returns a page of hits.
func (c *Client) Search(ctx context.Context, query url.Values) (wire.SearchPage, error) {
	return get[wire.SearchPage](ctx, c, "/api/search", query)
}

// Timeline returns a page of the changes of status.
func (c *Client) Timeline(ctx context.Context, query url.Values) (wire.TimelinePage, error) {
	return get[wire.TimelinePage](ctx, c, "/api/timeline", query)
}

// Gaps returns the stretches in which nobody watched.
func (c *Client) Gaps(ctx context.Context, query url.Values) (wire.Gaps, error) {
	return get[wire.Gaps](ctx, c, "/api/gaps", query)
}

// Digest returns who waits, and who finished, failed or vanished.
func (c *Client) Digest(ctx context.Context, query url.Values) (wire.Digest, error) {
	return get[wire.Digest](ctx, c, "/api/digest", query)
}

// Stats sums up time, waits, tokens and failures.
func (c *Client) Stats(ctx context.Context, query url.Values) (wire.Stats, error) {
	return get[wire.Stats](ctx, c, "/api/stats", query)
}

// Groups returns the groups of every folder.
func (c *Client) Groups(ctx context.Context) (wire.GroupList, error) {
	return get[wire.GroupList](ctx, c, "/api/groups", nil)
}

// Sources checks each agent's sources.
func (c *Client) Sources(ctx context.Context) (doctor.Report, error) {
	return get[doctor.Report](ctx, c, "/api/sources", nil)
}

// Hidden returns the sessions that the settings hide.
func (c *Client) Hidden(ctx context.Context) (wire.HiddenList, error) {
	return get[wire.HiddenList](ctx, c, "/api/keeping/hidden", nil)
}

// PruneHidden destroys the hidden sessions. Their originals are removed afterwards.
func (c *Client) PruneHidden(ctx context.Context) (wire.HiddenList, error) {
	return call[wire.HiddenList](ctx, c, http.MethodDelete, "/api/keeping/hidden", nil)
}

// Reindex has sessions read again from their originals, in the background.
func (c *Client) Reindex(ctx context.Context, request wire.ReindexRequest) (wire.Reindex, error) {
	return call[wire.Reindex](ctx, c, http.MethodPost, "/api/reindex", request)
}

// Me returns the device that is calling.
func (c *Client) Me(ctx context.Context) (wire.Device, error) {
	return get[wire.Device](ctx, c, "/api/me", nil)
}

// Devices returns the paired devices.
func (c *Client) Devices(ctx context.Context) (wire.DeviceList, error) {
	return get[wire.DeviceList](ctx, c, "/api/devices", nil)
}

// Revoke signs a device out.
func (c *Client) Revoke(ctx context.Context, id string) error {
	return c.Send(ctx, http.MethodDelete, "/api/devices/"+url.PathEscape(id), nil, nil)
}

// NewOwnUserPairing makes a single-use sign-in code that only the daemon's own user can spend.
func (c *Client) NewOwnUserPairing(ctx context.Context, role auth.Role) (wire.Pairing, error) {
	return call[wire.Pairing](ctx, c, http.MethodPost, "/api/pairings?own_user=true", wire.PairingRequest{Role: string(role)})
}

// NewPairing makes a single-use sign-in code.
func (c *Client) NewPairing(ctx context.Context, role auth.Role) (wire.Pairing, error) {
	return call[wire.Pairing](ctx, c, http.MethodPost, "/api/pairings", wire.PairingRequest{Role: string(role)})
}
