package host

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/control/acp"
	"whowaits/internal/session"
)

// Ask is an agent's request for a permission or an answer. What it shows never changes.
type Ask struct {
	ID        string
	CreatedAt session.Time
	ToolCall  json.RawMessage // as ACP has it
	Options   []Option
	Questions []session.Query // none for a permission

	request json.RawMessage // the id under which the agent awaits the answer
	form    *form           // nil unless the agent asks with one
	brief   session.Ask
}

// Option is one way to answer an Ask.
type Option struct {
	ID   string `json:"optionId"`
	Name string `json:"name"`
	Kind string `json:"kind"` // allow_once, allow_always, reject_once or reject_always
}

// maxAsks is how many may be open in a session. Any more are cancelled at once.
const maxAsks = 64

func parseAsk(m acp.Message) *Ask {
	params := gjson.ParseBytes(m.Params)
	call := params.Get("toolCall")
	if !call.IsObject() {
		call = gjson.Parse("{}")
	}
	ask := &Ask{ID: uuid.NewString(), ToolCall: json.RawMessage(call.Raw), Options: []Option{}, request: m.ID}
	for _, o := range params.Get("options").Array() {
		if id := o.Get("optionId").Str; id != "" {
			ask.Options = append(ask.Options, Option{id, cmp.Or(o.Get("name").Str, id), o.Get("kind").Str})
		}
	}
	for _, q := range all.Extension(call, agent.Questions).Array() {
		query := session.Query{Text: session.Clean(q.Get("question").Str), Header: session.Clean(q.Get("header").Str), Multiple: q.Get("multiSelect").Bool()}
		for _, o := range q.Get("options").Array() {
			query.Options = append(query.Options, session.QueryOption{Label: session.Clean(o.Get("label").Str), Description: session.Clean(o.Get("description").Str)})
		}
		ask.Questions = append(ask.Questions, query)
	}
	return ask
}

func (s *hosted) askLocked(ask *Ask) {
	if !s.live || s.closing || len(s.asks) == maxAsks || s.running != nil && s.running.interrupted {
		s.child.conn.Answer(ask.request, ask.result(Vote{}))
		return
	}
	ask.CreatedAt = s.host.Now()
	call := s.recorder.asked(gjson.ParseBytes(ask.ToolCall), ask.form != nil, ask.CreatedAt)
	ask.describe(&call, s.child.acp.Lasting)
	s.asks = append(s.asks, ask)
	s.transcribeLocked()
	s.reportLocked(ask.CreatedAt)
	s.emitLocked(s.running, "permission_request", fields{"requestId": ask.ID, "sessionId": s.id, "toolCall": ask.ToolCall, "options": ask.Options})
}

// late reports whether the agent no longer awaits the answer, which is then sent as a prompt.
func (a *Ask) late() bool { return a.form != nil && a.form.late }

// settleAsksLocked cancels the asks of a turn that has ended. If it completed, those that
// the agent did not wait for stay open. Left to itself, it would take their answers
// in a turn of which it tells neither the start nor the end.
func (s *hosted) settleAsksLocked(completed bool) {
	for _, ask := range slices.Clone(s.asks) {
		switch {
		case !completed || ask.form == nil || !ask.form.outlivesTurn:
			s.resolveLocked(ask, Vote{})
		case !ask.form.late:
			ask.form.late = true
			s.child.conn.Refuse(ask.request, acp.Cancelled, "Request cancelled")
		}
	}
}

// dropLateAsksLocked closes the asks that a new prompt takes the place of an answer to.
func (s *hosted) dropLateAsksLocked() {
	for _, ask := range slices.Clone(s.asks) {
		if ask.late() {
			s.resolveLocked(ask, Vote{})
			s.reportLocked(s.host.Now())
		}
	}
}

// withdrawLocked cancels the ask that the agent made under an id, if it is open.
func (s *hosted) withdrawLocked(request string) {
	if i := slices.IndexFunc(s.asks, func(a *Ask) bool { return string(a.request) == request && !a.late() }); i >= 0 {
		s.resolveLocked(s.asks[i], Vote{})
		s.reportLocked(s.host.Now())
	}
}

// describe says what a asks, for the LiveView. call is the one that it is about, and explain the agent's ACP.Lasting.
func (a *Ask) describe(call *session.Message, explain func(id, name string) string) {
	a.brief = session.Ask{ID: a.ID, Kind: session.Permission, Summary: session.Summarize(call), At: a.CreatedAt, Action: call.Action.Bounded(), Questions: a.Questions}
	for _, o := range a.Options {
		choice := session.Choice{
			ID: o.ID, Label: session.Excerpt(o.Name, maxReason),
			Allows: !strings.HasPrefix(o.Kind, "reject"), Lasting: o.Kind != "allow_once" && o.Kind != "reject_once",
		}
		if choice.Lasting && explain != nil {
			choice.Label += " (" + cmp.Or(explain(o.ID, o.Name), "the agent does not say where this is kept") + ")"
		}
		a.brief.Choices = append(a.brief.Choices, choice)
	}
	if len(a.Questions) > 0 {
		a.brief.Kind, a.brief.Summary = session.Question, session.Excerpt(a.Questions[0].Text, session.SummaryLength)
		a.brief.Action = &session.Action{Kind: session.ActionQuestion, Summary: a.brief.Summary}
	} else {
		// Some agents say what a call does only in its title.
		a.brief.Detail = session.Clean(cmp.Or(agent.Detail(call.Action, call.Input), gjson.GetBytes(a.ToolCall, "title").Str))
	}
}

// offersLocked returns the open asks that are short enough to be read and answered from the LiveView.
func (s *hosted) offersLocked() (asks []session.Ask) {
	for _, ask := range s.asks {
		if len(ask.brief.Detail) <= session.MaxAskDetail {
			asks = append(asks, ask.brief)
		}
	}
	return asks
}
