package api

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// Huma is configured through its package's variables.
func init() {
	huma.DefaultArrayNullable = false
	huma.NewError = func(status int, message string, details ...error) huma.StatusError {
		for _, detail := range details {
			if d, ok := errors.AsType[*huma.ErrorDetail](detail); ok {
				message += "; " + d.Location + ": " + d.Message
			}
		}
		if status == http.StatusUnprocessableEntity {
			status = http.StatusBadRequest
		}
		return newError(status, strings.ReplaceAll(strings.ToLower(http.StatusText(status)), " ", "_"), message)
	}
}

func newError(status int, code, message string) *wire.Error {
	return &wire.Error{Status: status, Code: code, Message: message}
}

var errBadCursor = newError(http.StatusBadRequest, "invalid_cursor", "Invalid cursor")

// statusOf turns a handler's error into what the caller is told. The cause of
// an unexpected one goes to the log instead.
func statusOf(ctx context.Context, err error) error {
	if refusal, ok := errors.AsType[*session.Refusal](err); ok {
		return newError(wire.StatusOf(refusal.Kind), cmp.Or(refusal.Code, "refused"), refusal.Message)
	}
	if refusal, ok := errors.AsType[*wire.Error](err); ok {
		return refusal
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, session.ErrNotFound):
		return newError(http.StatusNotFound, "not_found", "No such agent session")
	case ctx.Err() == nil:
		slog.Error("cannot answer a request", "error", err)
	}
	return newError(http.StatusInternalServerError, "internal", "the history could not be read; the daemon's log says why")
}
