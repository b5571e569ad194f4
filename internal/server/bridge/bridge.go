// Package bridge speaks the phone-bridge dialect: GET /timeline and POST /pair,
// with times in milliseconds and errors in plain text.
package bridge

import (
	"cmp"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strconv"

	"whowaits/internal/auth"
	"whowaits/internal/live"
	"whowaits/internal/server/bearer"
	"whowaits/internal/server/router"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

const (
	defaultLimit = 100
	maxLimit     = 500
)

type bridge struct {
	hub  *live.Hub
	gate *auth.Gate
}

// Register adds the dialect's routes to mux.
func Register(mux *router.Mux, hub *live.Hub, gate *auth.Gate) {
	b := &bridge{hub, gate}
	mux.HandleFunc("GET /timeline", bearer.Require(gate, bearer.RefuseInText, b.timeline))
	mux.HandleFunc("POST /pair", b.pair)
}

type entry struct {
	TS        session.Time   `json:"ts"`
	Pane      string         `json:"pane"`
	Agent     string         `json:"agent,omitempty"`
	Session   string         `json:"session,omitempty"`
	Workspace string         `json:"workspace,omitempty"`
	Title     string         `json:"title,omitempty"`
	From      session.Status `json:"from,omitempty"`
	To        session.Status `json:"to"`
	PrevMS    *int64         `json:"prev_ms,omitempty"`
	SessionID string         `json:"session_id"`
	Machine   string         `json:"machine"`
}

func (b *bridge) timeline(w http.ResponseWriter, r *http.Request) {
	if !b.hub.Recording {
		http.Error(w, "timeline not enabled", http.StatusServiceUnavailable)
		return
	}
	query := r.URL.Query()
	limit := defaultLimit
	if query.Has("limit") {
		// Past the range of an int, Atoi gives the nearest one, and otherwise zero.
		limit, _ = strconv.Atoi(query.Get("limit"))
		if limit < 1 {
			http.Error(w, "limit must be a positive integer", http.StatusBadRequest)
			return
		}
		limit = min(limit, maxLimit)
	}
	entries := []entry{}
	for _, t := range b.hub.Recent(limit, inPane(query.Get("pane"))) {
		e := entry{
			TS: t.At, Pane: cmp.Or(t.Pane, t.SessionID), Agent: t.Client, Workspace: t.Workspace, Title: t.Title,
			From: t.From, To: t.To, PrevMS: t.PrevMS, SessionID: t.SessionID, Machine: t.Machine.Name,
		}
		if t.Pane != "" {
			e.Session, _ = session.Unqualify(t.Pane)
		}
		entries = append(entries, e)
	}
	wire.WriteJSON(w, http.StatusOK, map[string]any{"entries": entries, "limit": limit})
}

// inPane accepts the entries whose pane is this whole id, or all if it is empty.
// A pane of Herdr's default session may be named with or without "default/".
func inPane(pane string) func(*session.Transition) bool {
	wantedSession, wantedID := session.Unqualify(pane)
	return func(t *session.Transition) bool {
		if t.Pane == "" {
			return pane == "" || pane == t.SessionID
		}
		herdrSession, id := session.Unqualify(t.Pane)
		return pane == "" || herdrSession == wantedSession && id == wantedID
	}
}

func (b *bridge) pair(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Code       string `json:"code"`
		DeviceName string `json:"device_name"`
		KeepRole   bool   `json:"keep_role"`
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || request.Code == "" {
		http.Error(w, "the body must be a JSON object with a code", http.StatusBadRequest)
		return
	}
	previous, _ := b.gate.Identify(r.Header.Get("Authorization"))
	device, token, err := b.gate.Pair(r.Context(), auth.Claim{
		Code: request.Code, Name: request.DeviceName, Previous: previous, KeepRole: request.KeepRole,
		FromOwnUser: func() bool { return fromOwnUser(r) },
	})
	switch refusal, refused := errors.AsType[*session.Refusal](err); {
	case refused && refusal.Kind == session.Unavailable:
		http.Error(w, refusal.Message, http.StatusServiceUnavailable)
	case errors.Is(err, auth.ErrBadCode), errors.Is(err, auth.ErrOtherUser):
		http.Error(w, err.Error(), http.StatusForbidden)
	case errors.Is(err, auth.ErrLesserRole):
		http.Error(w, err.Error(), http.StatusConflict)
	case errors.Is(err, auth.ErrTooOften):
		w.Header().Set("Retry-After", "60")
		http.Error(w, err.Error(), http.StatusTooManyRequests)
	case err != nil:
		slog.Error("cannot pair a device", "error", err)
		http.Error(w, "the device could not be stored", http.StatusInternalServerError)
	default:
		wire.WriteJSON(w, http.StatusOK, map[string]string{
			"id": device.ID, "bearer": token, "name": device.Name,
			"server_id": b.hub.Machine.ID, "server_name": b.hub.Machine.Name,
		})
	}
}
