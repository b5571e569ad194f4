package opencode

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// The kinds of ask, as the service's paths name them.
const (
	permissionKind = "permission"
	formKind       = "form"
)

var (
	errDisconnected = errors.New("there is no connection to OpenCode's service")
	errDeleted      = session.Refuse(session.Conflict, "not_replyable", "OpenCode's service no longer has the session")
	errUnfit        = session.Refuse(session.Invalid, "invalid_answer", "OpenCode does not take that answer; pick one of the options")
)

// request is an ask of the service's. Only ripe ever changes, and only its watch reads that.
type request struct {
	id, kind, sessionID string
	doc                 gjson.Result
	ask                 session.Ask
	answerable          bool // the user can be shown all that it asks
	ripe                bool // it has been open for askDelay
}

// newRequest reads an ask of t's. input is that of the call which wants a permission.
func newRequest(t *thread, kind string, doc, input gjson.Result, at session.Time) *request {
	r := &request{id: doc.Get("id").Str, kind: kind, sessionID: t.id, doc: doc}
	var asked agent.Request
	if kind == formKind {
		asked = formRequest(doc)
		r.ask = session.Ask{Action: asked.Action, Questions: formQueries(doc)}
		r.answerable = len(r.ask.Questions) > 0
	} else {
		p := permissionOf(doc, input)
		o := p.offer(nil)
		asked, r.ask = p.request(), session.Ask{Action: o.Action.Bounded(), Detail: session.Clean(o.Detail), Choices: o.Choices}
		r.answerable = len(o.Detail) <= session.MaxAskDetail && (input.IsObject() || !doc.Get("source").Exists())
	}
	a := &r.ask
	a.ID, a.Kind, a.At = session.Excerpt(r.id, session.TitleLength), asked.Reason, at
	a.Summary, a.Options = session.Excerpt(asked.Summary, session.SummaryLength), asked.Options
	if t.parent != "" {
		a.Subagent = session.Excerpt(cmp.Or(t.agent, "subagent"), session.TitleLength)
	}
	return r
}

// due returns when r is to show.
func (r *request) due() session.Time { return r.ask.At.Add(askDelay) }

// brief returns r as an ask that is only shown.
func (r *request) brief() *session.Ask {
	return &session.Ask{ID: r.ask.ID, Kind: r.ask.Kind, Summary: r.ask.Summary, Options: r.ask.Options, Action: r.ask.Action.Brief()}
}

// dateOf returns when an ask was made, in a turn that began at a moment, or zero. The service
// gives no date for one that is open, but an id starts with the low 36 bits of its own.
func dateOf(id string, began session.Time) session.Time {
	const digits, period = 9, 1 << 36
	_, text, _ := strings.Cut(id, "_")
	low, err := strconv.ParseUint(text[:min(len(text), digits)], 16, 4*digits)
	at := began&^(period-1) | session.Time(low)
	if err != nil || began == 0 || at < began || at > session.Now() {
		return 0
	}
	return at
}

// Answer implements session.Answerer. The service takes one answer to an ask, from whichever
// client is first, and turns down the others.
func (f *serviceFeed) Answer(ctx context.Context, _ session.Observation, a session.Answer) error {
	w := f.watch.Load()
	if w == nil {
		return errDisconnected
	}
	open := *w.open.Load()
	i := slices.IndexFunc(open, func(r *request) bool { return r.ask.ID == a.Ask.ID && r.answerable })
	if i < 0 {
		return session.ErrStaleAsk
	}
	r := open[i]
	path := sessionPath(r.sessionID, r.kind, r.id)
	var err error
	switch {
	case r.kind == permissionKind:
		_, err = w.call(ctx, http.MethodPost, path+"/reply", decision("decision", a))
	case a.Allow:
		_, err = w.call(ctx, http.MethodPost, path+"/reply", formAnswer(r.doc, a.Picks))
	case a.Message != "":
		_, err = w.call(ctx, http.MethodDelete, path+"?message="+url.QueryEscape(a.Message), nil)
	default:
		_, err = w.call(ctx, http.MethodDelete, path, nil)
	}
	switch status := statusOf(err); {
	case status == http.StatusNotFound || status == http.StatusConflict:
		return session.ErrStaleAsk
	case status == http.StatusBadRequest && r.kind == formKind && a.Allow:
		return errUnfit
	default:
		return err
	}
}

// Reply implements session.Replier. The text starts a turn, or joins one that runs. It answers no ask.
func (f *serviceFeed) Reply(ctx context.Context, o session.Observation, text string) error {
	w := f.watch.Load()
	if w == nil {
		return errDisconnected
	}
	_, err := w.call(ctx, http.MethodPost, sessionPath(o.SessionID, "prompt"), map[string]string{"text": text})
	if statusOf(err) == http.StatusNotFound {
		return errDeleted
	}
	return err
}

// Stop implements session.Stopper. It ends the turns of the session and of its subagents.
func (f *serviceFeed) Stop(ctx context.Context, o session.Observation) error {
	w := f.watch.Load()
	if w == nil {
		return errDisconnected
	}
	// The session comes last, or the end of a subagent would wake it.
	for _, id := range append(slices.Clip((*w.subagents.Load())[o.SessionID]), o.SessionID) {
		if err := w.interrupt(ctx, id); err != nil && statusOf(err) != http.StatusNotFound {
			return err
		}
	}
	return nil
}

// interrupt ends one session's turn. It first rejects any request for permission, whose dialog would stay in the terminal.
func (s *service) interrupt(ctx context.Context, id string) error {
	open, err := s.lookUp(ctx, sessionPath(id, permissionKind))
	if err != nil {
		return err
	}
	if first := open.Get("0.id").Str; first != "" { // which rejects the others too
		_, _ = s.call(ctx, http.MethodPost, sessionPath(id, permissionKind, first, "reply"), decision("decision", session.Answer{})) // it may have just been answered
	}
	_, err = s.call(ctx, http.MethodPost, sessionPath(id, "interrupt"), nil)
	return err
}
