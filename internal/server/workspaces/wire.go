package workspaces

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"maps"
	"math"
	"net/http"
	"strconv"
	"time"

	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// isoTime is a time on the wire. Tag it omitzero where it may be absent.
type isoTime session.Time

// MarshalText gives UTC with exactly three decimals.
func (t isoTime) MarshalText() ([]byte, error) {
	return time.UnixMilli(int64(t)).UTC().AppendFormat(nil, "2006-01-02T15:04:05.000Z"), nil
}

// readJSON decodes the body into v. No body leaves v as it is. A field of the
// wrong type is refused under code, with its name.
func readJSON(r *http.Request, v any, code string) error {
	body, err := io.ReadAll(r.Body)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return session.Refuse(session.TooLarge, "", "the body is over %d MB", MaxBody>>20)
	}
	if err == nil && len(bytes.TrimSpace(body)) > 0 {
		err = json.Unmarshal(body, v)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return session.Refuse(session.Invalid, code, "%s may not be a JSON %s", wrong.Field, wrong.Value).With("field", wrong.Field)
	}
	if err != nil {
		return session.Refuse(session.Invalid, "", "the body is not a JSON object: %v", err)
	}
	return nil
}

// writeError answers with an error in this dialect. The cause of an unexpected
// one goes to the log instead.
func (c call) writeError(err error) {
	refusal, ok := errors.AsType[*session.Refusal](err)
	if !ok && errors.Is(err, session.ErrNotFound) {
		refusal, ok = session.Refuse(session.Missing, "session_not_found", "there is no such session").With("sessionId", c.id), true
	}
	if !ok {
		if c.Context().Err() == nil {
			slog.Error("cannot answer a request", "route", c.Pattern, "error", err)
		}
		wire.WriteJSON(c.w, http.StatusInternalServerError, map[string]string{"error": "the request failed; the daemon's log says why"})
		return
	}
	body := map[string]any{"error": refusal.Message}
	maps.Copy(body, refusal.Facts)
	if refusal.Code != "" {
		body["code"] = refusal.Code
	}
	if refusal.RetryAfter > 0 {
		c.w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(refusal.RetryAfter.Seconds()))))
	}
	wire.WriteJSON(c.w, wire.StatusOf(refusal.Kind), body)
}
