package workspaces

import (
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// sessionFeatures are the capability tags of the routes that drive a session.
var sessionFeatures = []string{
	"session_create", "session_scope_override", "session_load", "session_resume", "unstable_session_resume", "session_branch",
	"session_prompt", "non_blocking_prompt", "session_cancel", "session_events", "typed_event_schema", "slow_client_warning",
	"client_identity", "client_heartbeat", "permission_vote", "session_permission_vote", "permission_mediation",
	"session_status", "session_close", "session_source_metadata",
}

var clientIDPattern = lazyregexp.New(`^[A-Za-z0-9._:-]{1,128}$`)

func (a *API) registerSessions() {
	route := func(pattern string, t tier, handle handler) {
		a.route(pattern, t, func(c call) (any, error) {
			c.client = c.Header.Get(clientHeader)
			if c.client != "" && !clientIDPattern.MatchString(c.client) {
				return nil, session.Refuse(session.Invalid, "invalid_client_id", "%s must be the clientId that a session gave", clientHeader)
			}
			return handle(c)
		})
	}
	route("POST /session", writing, a.createSession)
	route("POST /session/{id}/load", writing, a.restoreSession(true))
	route("POST /session/{id}/resume", writing, a.restoreSession(false))
	route("POST /session/{id}/branch", writing, a.branchSession)
	route("GET /session/{id}/status", reading, a.sessionStatus)
	route("POST /session/{id}/prompt", prompting, a.prompt)
	route("GET /session/{id}/pending-prompts", reading, a.pendingPrompts)
	route("DELETE /session/{id}/pending-prompts/{prompt}", writing, a.removePrompt)
	route("POST /session/{id}/cancel", writing, a.cancelTurn)
	route("GET /session/{id}/events", exempt, a.sessionEvents)
	route("POST /session/{id}/permission/{request}", writing, a.vote)
	route("POST /permission/{request}", writing, a.vote)
	route("POST /session/{id}/heartbeat", exempt, a.heartbeat)
	route("POST /session/{id}/detach", writing, a.detach)
	route("DELETE /session/{id}", writing, a.closeSession)
}

func (a *API) sessionStatus(c call) (any, error) {
	state, err := a.Host.Status(c.id)
	return hostedSummary(state), err
}

func (a *API) heartbeat(c call) (any, error) {
	at, err := a.Host.Heartbeat(c.id, c.client)
	return struct {
		SessionID  string       `json:"sessionId"`
		ClientID   string       `json:"clientId,omitempty"`
		LastSeenAt session.Time `json:"lastSeenAt"`
	}{c.id, c.client, at}, err
}

func (a *API) detach(c call) (any, error) {
	a.Host.Detach(c.Context(), c.id, c.client)
	return noContent, nil
}

func (a *API) closeSession(c call) (any, error) {
	return noContent, a.Control.Close(c.Context(), c.device, c.id, c.client)
}
