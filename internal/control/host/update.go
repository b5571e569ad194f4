package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/control/acp"
	"whowaits/internal/session"
)

// update is an ACP session update.
type update struct {
	gjson.Result
	kind string
	// text and voice are set on a chunk of the agent's text. Chunks that follow each
	// other in the same voice are one message.
	text, voice string
}

func parseUpdate(body gjson.Result) update {
	u := update{Result: body, kind: body.Get("sessionUpdate").Str}
	if (u.kind == "agent_message_chunk" || u.kind == "agent_thought_chunk") && body.Get("content.type").Str == "text" {
		u.text = body.Get("content.text").Str
		u.voice = u.kind + " " + body.Get("messageId").Str + " " + body.Get("_meta.parentToolCallId").Str
	}
	return u
}

// plain turns a change of mode that the agent tells as text into the update that ACP has for it.
func (c *child) plain(u update) update {
	mode, found := strings.CutPrefix(u.text, c.acp.ModeText)
	if c.acp.ModeText == "" || !found || strings.ContainsAny(mode, " \n") {
		return u
	}
	return parseUpdate(gjson.ParseBytes(encode(fields{"sessionUpdate": "current_mode_update", "currentModeId": mode})))
}

// handle takes a request or a notification from the agent.
func (c *child) handle(m acp.Message) {
	params := gjson.ParseBytes(m.Params)
	switch {
	case m.Method == "session/update" && m.ID == nil:
		if body := params.Get("update"); body.IsObject() {
			u := c.plain(parseUpdate(body))
			c.with(params.Get("sessionId").Str, func(s *hosted) { s.updateLocked(u, updateData(s.id, u.Raw)) })
		}
	case m.Method == "session/request_permission" && m.ID != nil:
		c.ask(params.Get("sessionId").Str, parseAsk(m))
	case m.Method == "elicitation/create" && m.ID != nil:
		if ask, err := parseForm(m); err != nil {
			c.conn.Refuse(m.ID, acp.InvalidParams, err.Error())
		} else {
			c.ask(params.Get("sessionId").Str, ask)
		}
	case m.Method == "$/cancel_request":
		c.host.mu.Lock()
		defer c.host.mu.Unlock()
		for _, s := range c.sessions {
			s.withdrawLocked(params.Get("requestId").Raw)
		}
	case m.ID != nil:
		c.conn.Refuse(m.ID, acp.NoSuchMethod, "Method not found")
	default:
		c.with(params.Get("sessionId").Str, func(s *hosted) { s.notifiedLocked(params) })
	}
}

// notifiedLocked takes a notification that is the agent's own. Those of a new model or mode use ACP's field names.
func (s *hosted) notifiedLocked(params gjson.Result) {
	s.settings.model.Current = cmp.Or(params.Get("currentModelId").Str, s.settings.model.Current)
	s.settings.mode.Current = cmp.Or(params.Get("currentModeId").Str, s.settings.mode.Current)
	if id := all.Extension(params, agent.Conversation).Str; id != "" {
		s.moveLocked(id)
	}
}

func (c *child) ask(id string, ask *Ask) {
	if !c.with(id, func(s *hosted) { s.askLocked(ask) }) {
		c.conn.Answer(ask.request, ask.result(Vote{}))
	}
}

// with calls f under the lock if c has an open session of this agentID, and reports whether it has.
func (c *child) with(id string, f func(*hosted)) bool {
	c.host.mu.Lock()
	defer c.host.mu.Unlock()
	s := c.sessions[id]
	if s == nil || s.closing {
		return false
	}
	f(s)
	return true
}

// updateData makes the data of a session_update event without reading the update again.
func updateData(sessionID, update string) json.RawMessage {
	return slices.Concat([]byte(`{"sessionId":`), encode(sessionID), []byte(`,"update":`), []byte(update), []byte("}"))
}

func (s *hosted) updateLocked(u update, data json.RawMessage) {
	s.lastUsed = time.Now()
	switch u.kind {
	case "current_mode_update":
		s.settings.mode.Current = u.Get("currentModeId").Str
	case "config_option_update":
		s.settings.follow(u.Result)
	case "session_info_update":
		s.offerTitleLocked(u.Get("title").Str)
		if s.running != nil && all.Extension(u.Result, agent.TurnFailed).Exists() {
			s.running.failed = true
		}
	}
	s.recorder.follow(u, s.host.Now())
	s.transcribeLocked()
	e := s.publishLocked(s.running.event("session_update", data))
	s.history.add(e, u.voice, u.text)
}

// offerTitleLocked takes the agent's title, which counts once it is stored.
func (s *hosted) offerTitleLocked(title string) {
	title = session.Excerpt(title, session.TitleLength)
	if title == "" || title == s.offeredTitle {
		return
	}
	s.offeredTitle = title
	if s.live {
		s.storeTitleLocked()
	}
}

func (s *hosted) storeTitleLocked() {
	h, id, title := s.host, s.id, s.offeredTitle
	h.writes.add(func(ctx context.Context) {
		changed, err := h.Archive.Retitle(ctx, id, title)
		if errors.Is(err, session.ErrNotFound) { // it is hosted in an excluded folder
			changed = true
		} else if err != nil {
			slog.Error("cannot store a session's title", "session", id, "error", err)
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		if changed && !s.namedByUser && s.id == id {
			s.nameLocked(title, false)
		}
	})
}

// Renamed tells a session's clients of a name that has been stored, if it is hosted.
// A name that is not the user's is the agent's own title.
func (h *Host) Renamed(id, name string, byUser bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.sessions[id]
	if o := h.restoringLocked(id); o != nil {
		s = o.session
	}
	if s != nil && (s.name != name || s.namedByUser != byUser) {
		s.nameLocked(name, byUser)
	}
}

func (s *hosted) nameLocked(name string, byUser bool) {
	s.name, s.namedByUser = name, byUser
	s.changedLocked()
	source := "auto"
	if byUser {
		source = "manual"
	}
	s.emitLocked(nil, "session_metadata_updated", fields{"sessionId": s.id, "displayName": name, "titleSource": source})
}
