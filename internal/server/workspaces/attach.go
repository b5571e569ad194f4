package workspaces

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"whowaits/internal/control/host"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

const maxSourceID = 256

// attached is the answer to a create.
type attached struct {
	SessionID       string  `json:"sessionId"`
	WorkspaceCwd    string  `json:"workspaceCwd"`
	Attached        bool    `json:"attached"`
	ClientID        string  `json:"clientId"`
	CreatedAt       isoTime `json:"createdAt"`
	HasActivePrompt bool    `json:"hasActivePrompt"`
	SourceType      string  `json:"sourceType,omitempty"`
	SourceID        string  `json:"sourceId,omitempty"`
	SourcePersisted bool    `json:"sourcePersisted,omitempty"`
	Agent           string  `json:"agent"` // our addition
}

// restored is the answer to a resume, and with its history to a load.
type restored struct {
	attached
	State       map[string]json.RawMessage `json:"state"`
	LastEventID int64                      `json:"lastEventId"`
	EventEpoch  string                     `json:"eventEpoch"`

	CompactedReplay []envelope       `json:"compactedReplay,omitzero"`
	LiveJournal     []envelope       `json:"liveJournal,omitzero"`
	HistoryHasMore  bool             `json:"historyHasMore,omitempty"`
	PromptTerminals []promptTerminal `json:"promptTerminals,omitempty"`
}

type promptTerminal struct {
	V          int          `json:"v"`
	PromptID   string       `json:"promptId"`
	Terminal   string       `json:"terminal"`
	StopReason string       `json:"stopReason,omitempty"`
	Code       string       `json:"code,omitempty"`
	At         session.Time `json:"at"`
}

// whereabouts are the fields of a body that say where a session runs, and with what.
type whereabouts struct {
	Cwd   string `json:"cwd"`
	Agent string `json:"agent"`
}

func (a *API) hostRequest(c call, at whereabouts) (host.Request, error) {
	if at.Cwd != "" && !filepath.IsAbs(at.Cwd) {
		return host.Request{}, session.Refuse(session.Invalid, "", "cwd must be an absolute path")
	}
	ws, err := a.requested(at.Cwd)
	return host.Request{Workspace: ws, Agent: at.Agent, Client: c.client}, err
}

// outwait lifts the server's time limit from an answer that waits on an agent, which
// has limits of its own. The function that it returns starts the time again.
func (c call) outwait() (done func()) {
	control := http.NewResponseController(c.w)
	// These fail only where there is no limit.
	_ = control.SetWriteDeadline(time.Time{})
	return func() { _ = control.SetWriteDeadline(time.Now().Add(writeTime)) }
}

func (a *API) createSession(c call) (any, error) {
	var in struct {
		whereabouts
		Scope      any `json:"sessionScope"`
		SessionID  any `json:"sessionId"`
		SourceType any `json:"sourceType"`
		SourceID   any `json:"sourceId"`
	}
	if err := readJSON(c.Request, &in, "invalid_request"); err != nil {
		return nil, err
	}
	sourceType, _ := in.SourceType.(string)
	sourceID, _ := in.SourceID.(string)
	switch {
	case in.Scope != nil && in.Scope != "single" && in.Scope != "thread":
		return nil, session.Refuse(session.Invalid, "invalid_session_scope", `sessionScope must be "single" or "thread"`)
	case in.SessionID != nil:
		return nil, session.Refuse(session.Invalid, "invalid_session_id", "the agent chooses a session's id; leave sessionId out")
	case in.SourceType != nil && !sourceFilter.MatchString(sourceType):
		return nil, session.Refuse(session.Invalid, "invalid_session_source", "sourceType must match %s", sourceFilter)
	case in.SourceID != nil && (sourceType == "" || !isLabel(sourceID, maxSourceID)):
		return nil, session.Refuse(session.Invalid, "invalid_session_source", "sourceId needs a sourceType, and 1 to %d printable characters", maxSourceID)
	}
	request, err := a.hostRequest(c, in.whereabouts)
	if err != nil {
		return nil, err
	}
	defer c.outwait()()
	joined, err := a.Control.Start(c.Context(), c.device, host.Creation{Request: request, Thread: in.Scope == "thread", SourceType: sourceType, SourceID: sourceID})
	return attachedOf(&joined), err
}

func isLabel(text string, most int) bool {
	return strings.TrimSpace(text) != "" && len([]rune(text)) <= most && !strings.ContainsFunc(text, unicode.IsControl)
}

func (a *API) restoreSession(history bool) handler {
	return func(c call) (any, error) {
		var in struct {
			whereabouts
			PageSize *int `json:"historyPageSize"`
		}
		if err := readJSON(c.Request, &in, "invalid_request"); err != nil {
			return nil, err
		}
		limit := 0
		if in.PageSize != nil {
			limit = *in.PageSize
			if limit < 1 {
				return nil, session.Refuse(session.Invalid, "invalid_transcript_limit", "historyPageSize must be at least 1")
			}
		}
		request, err := a.hostRequest(c, in.whereabouts)
		if err != nil {
			return nil, err
		}
		defer c.outwait()()
		joined, err := a.Control.Continue(c.Context(), c.device, c.id, request, history)
		if history {
			return loadedOf(&joined, limit), err
		}
		return restoredOf(&joined), err
	}
}

func (a *API) branchSession(c call) (any, error) {
	var in struct {
		Name       string `json:"name"`
		AtRecordID any    `json:"atRecordId"`
	}
	if err := readJSON(c.Request, &in, "invalid_request"); err != nil {
		return nil, err
	}
	if in.AtRecordID != nil {
		return nil, session.Refuse(session.Conflict, "branch_point_invalid", "a session can be branched only at its end; leave atRecordId out")
	}
	defer c.outwait()()
	joined, original, err := a.Control.Branch(c.Context(), c.device, c.id, session.Excerpt(in.Name, session.TitleLength))
	return withStatus{http.StatusCreated, struct {
		restored
		DisplayName string            `json:"displayName"`
		ForkedFrom  map[string]string `json:"forkedFrom"`
	}{loadedOf(&joined, 0), joined.Name, map[string]string{"sessionId": c.id, "displayName": original}}}, err
}

func attachedOf(j *host.Attachment) attached {
	return attached{
		SessionID: j.ID, WorkspaceCwd: j.Directory, Attached: j.WasLive, ClientID: j.Client, CreatedAt: isoTime(j.CreatedAt),
		HasActivePrompt: j.Active, SourceType: j.SourceType, SourceID: j.SourceID, SourcePersisted: j.SourceType != "", Agent: j.Agent,
	}
}

func restoredOf(j *host.Attachment) restored {
	return restored{attached: attachedOf(j), State: j.Settings, LastEventID: j.LastEventID, EventEpoch: j.Epoch}
}

func loadedOf(j *host.Attachment, limit int) restored {
	out := restoredOf(j)
	finished, unfinished, more := j.Replay.Events(limit)
	out.CompactedReplay, out.LiveJournal, out.HistoryHasMore = wire.List(finished, envelopeOf), wire.List(unfinished, envelopeOf), more
	for _, t := range j.Terminals {
		terminal := promptTerminal{V: 1, PromptID: t.PromptID, Terminal: "completed", StopReason: t.StopReason, At: t.At}
		if t.Failure != nil {
			terminal.Terminal, terminal.Code = "error", t.Failure.Code
		} else if t.StopReason == "cancelled" {
			terminal.Terminal = "cancelled"
		}
		out.PromptTerminals = append(out.PromptTerminals, terminal)
	}
	return out
}
