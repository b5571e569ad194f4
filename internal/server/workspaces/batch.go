package workspaces

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"

	"whowaits/internal/session"
)

const maxBatch = 100

type batchError struct {
	SessionID string `json:"sessionId"`
	Error     string `json:"error"`
}

// change edits a session, and reports whether that made a difference.
type change func(ctx context.Context, id string) (bool, error)

// batch returns a handler that applies do to each session that the body names. The
// answer lists those that it changed under changed, and those that were so already
// under unchanged, which is empty if there can be none.
func (a *API) batch(changed, unchanged string, do change) handler {
	return func(c call) (any, error) {
		ids, err := readBatch(c.Request)
		if err != nil {
			return nil, err
		}
		// A session that has been closed for this must not be left there by a client that hangs up.
		ctx := context.WithoutCancel(c.Context())
		done, already, unknown, failures := []string{}, []string{}, []string{}, []batchError{}
		for _, id := range ids {
			var did bool
			_, err := a.member(ctx, c.ws, id)
			if err == nil {
				did, err = do(ctx, id)
			}
			switch {
			case errors.Is(err, session.ErrNotFound):
				unknown = append(unknown, id)
			case err != nil:
				slog.Error("cannot change a session", "route", c.Pattern, "session", id, "error", err)
				failures = append(failures, batchError{id, "the change failed; the daemon's log says why"})
			case did:
				done = append(done, id)
			default:
				already = append(already, id)
			}
		}
		body := map[string]any{changed: done, "notFound": unknown, "errors": failures}
		if unchanged != "" {
			// A session has one row, so it is never both active and archived.
			body[unchanged], body["resolvedConflicts"] = already, []string{}
		}
		return body, nil
	}
}

// readBatch returns the ids that the body names, each once.
func readBatch(r *http.Request) (ids []string, err error) {
	var body struct {
		SessionIDs []string `json:"sessionIds"`
	}
	if err := readJSON(r, &body, "invalid_request"); err != nil {
		return nil, err
	}
	if n := len(body.SessionIDs); n == 0 || n > maxBatch || slices.Contains(body.SessionIDs, "") {
		return nil, session.Refuse(session.Invalid, "invalid_request", "sessionIds must hold 1 to %d ids", maxBatch)
	}
	for _, id := range body.SessionIDs {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}
