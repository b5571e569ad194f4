package wire

import (
	"encoding/json"
	"net/http"

	"whowaits/internal/session"
)

var statuses = map[session.RefusalKind]int{
	session.Invalid:     http.StatusBadRequest,
	session.Forbidden:   http.StatusForbidden,
	session.Missing:     http.StatusNotFound,
	session.Conflict:    http.StatusConflict,
	session.TooLarge:    http.StatusRequestEntityTooLarge,
	session.TooOften:    http.StatusTooManyRequests,
	session.AgentFailed: http.StatusBadGateway,
	session.Unavailable: http.StatusServiceUnavailable,
	session.TimedOut:    http.StatusGatewayTimeout,
}

// StatusOf returns the HTTP status of a refusal, in any dialect.
func StatusOf(kind session.RefusalKind) int { return statuses[kind] }

// WriteJSON answers with body.
func WriteJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has left
}

// WriteError answers with an Error, which /api and the workspace API spell alike.
func WriteError(w http.ResponseWriter, status int, code, message string) {
	WriteJSON(w, status, &Error{Code: code, Message: message})
}
