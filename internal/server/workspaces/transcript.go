package workspaces

import (
	"encoding/json"
	"net/http"

	"whowaits/internal/control/catalog"
	"whowaits/internal/session"
)

const (
	defaultTranscriptLimit = 100
	maxTranscriptLimit     = 500
)

type transcriptPage struct {
	V           int               `json:"v"`
	SessionID   string            `json:"sessionId"`
	Events      []transcriptEvent `json:"events"`
	HasMore     bool              `json:"hasMore"`
	NextCursor  string            `json:"nextCursor,omitempty"`
	StartTime   isoTime           `json:"startTime"`
	LastUpdated isoTime           `json:"lastUpdated"`
}

// transcriptEvent holds a bare ACP update, unlike an event of the stream.
type transcriptEvent struct {
	V    int            `json:"v"`
	Type string         `json:"type"`
	Data map[string]any `json:"data"`
}

func (a *API) transcript(c call) (any, error) {
	s, ws, err := a.storedSession(c.Request, canRead)
	if err != nil {
		return nil, err
	}
	q, err := transcriptQueryOf(c.Request, s.ID)
	if err != nil {
		return nil, err
	}
	if ws.Trusted && q.Cursor == "" {
		if err := a.Catalog.Refresh(c.Context(), s); err != nil {
			return nil, err
		}
	}
	page, err := a.Catalog.Transcript(c.Context(), q)
	if err != nil {
		return nil, err
	}
	out := transcriptPage{
		V: 1, SessionID: s.ID, Events: make([]transcriptEvent, len(page.Messages)), HasMore: page.Next != "", NextCursor: page.Next,
		StartTime: isoTime(page.Session.CreatedAt()), LastUpdated: isoTime(page.Session.ShownLastSeen()),
	}
	for i := range page.Messages {
		out.Events[i] = transcriptEvent{1, "session_update", storedUpdate(&page.Messages[i].Message)}
	}
	return out, nil
}

func transcriptQueryOf(r *http.Request, id string) (catalog.TranscriptQuery, error) {
	q := r.URL.Query()
	limit, err := countParam(r, "limit", defaultTranscriptLimit, maxTranscriptLimit, "invalid_transcript_limit")
	backward := q.Get("direction") == "backward"
	switch {
	case err != nil:
	case q.Has("direction") && !backward:
		err = session.Refuse(session.Invalid, "invalid_transcript_cursor", "direction must be backward, or absent")
	case q.Has("atRecordId") || q.Has("beforeRecordId"):
		err = session.Refuse(session.Invalid, "invalid_transcript_cursor", "a page cannot start at a record; use cursor")
	}
	return catalog.TranscriptQuery{SessionID: id, Limit: limit, Backward: backward, Cursor: q.Get("cursor")}, err
}

// storedUpdate returns the ACP session update that would have carried m. ACP has none
// for a notice or an error, which only _meta.kind tells from a reply.
func storedUpdate(m *session.Message) map[string]any {
	text, meta := map[string]string{"type": "text", "text": m.Text}, map[string]any{"kind": m.Kind}
	if m.At != 0 {
		meta["timestamp"] = m.At
	}
	update := map[string]any{"_meta": meta}
	switch m.Kind {
	case session.Call:
		meta["toolName"] = m.Tool
		update["sessionUpdate"], update["toolCallId"], update["title"] = "tool_call", m.CallID, session.Summarize(m)
		if json.Valid([]byte(m.Input)) {
			update["rawInput"] = json.RawMessage(m.Input)
		} else if m.Input != "" {
			update["rawInput"] = m.Input
		}
	case session.Result:
		update["sessionUpdate"], update["toolCallId"], update["status"] = "tool_call_update", m.CallID, "completed"
		update["content"] = []any{map[string]any{"type": "content", "content": text}}
		if m.Failed {
			update["status"] = "failed"
		}
	case session.Prompt, session.Brief:
		update["sessionUpdate"], update["content"] = "user_message_chunk", text
	case session.Thinking:
		update["sessionUpdate"], update["content"] = "agent_thought_chunk", text
	default:
		update["sessionUpdate"], update["content"] = "agent_message_chunk", text
	}
	return update
}
