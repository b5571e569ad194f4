package host

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent/all"
	"whowaits/internal/control/acp"
	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

// startSession is what an agent is asked to do by session/new.
const startSession = "start a session"

// retryLater is when a client that met a limit should try again.
const retryLater = 5 * time.Second

// opening is a request that is making a session live. It counts against the limits.
type opening struct {
	host  *Host
	ws    *workspace.Workspace
	ctx   context.Context
	abort context.CancelCauseFunc
	done  chan struct{}
	// restoring is the id of a stored session. sharing names the agent whose shared session this will be.
	restoring, sharing string

	// The Host's lock guards these.
	child   *child
	session *hosted // set once the agent knows of it
}

// admitLocked returns an opening if there is room. The caller must call its finish.
func (h *Host) admitLocked(ctx context.Context, ws *workspace.Workspace) (*opening, error) {
	here := 0
	for _, s := range h.sessions {
		if s.ws.Dir == ws.Dir {
			here++
		}
	}
	for o := range h.openings {
		if o.ws.Dir == ws.Dir {
			here++
		}
	}
	full := func(scope string, limit int, flag string) error {
		return session.Refuse(session.Unavailable, "session_limit_exceeded", "%d sessions are live already; close one, or raise %s", limit, flag).
			With("limit", limit).With("scope", scope).Retry(retryLater)
	}
	switch {
	case h.stopped:
		return nil, stopping()
	case here >= h.Settings.MaxSessions:
		return nil, full("workspace", h.Settings.MaxSessions, "--max-sessions")
	case len(h.sessions)+len(h.openings) >= h.Settings.MaxTotalSessions:
		return nil, full("total", h.Settings.MaxTotalSessions, "--max-total-sessions")
	}
	o := &opening{host: h, ws: ws, done: make(chan struct{})}
	o.ctx, o.abort = context.WithCancelCause(ctx)
	h.openings[o] = true
	return o, nil
}

// finish undoes whatever did not become live.
func (o *opening) finish() {
	o.host.mu.Lock()
	defer o.host.mu.Unlock()
	o.abort(nil)
	delete(o.host.openings, o)
	if s := o.session; s != nil && !s.live {
		s.leaveLocked(nil)
		o.host.Workspaces.Bump(o.ws.Dir)
	}
	if o.child != nil {
		o.child.releaseLocked()
	}
	close(o.done)
}

// acquireChild gives o a child that is ready.
func (o *opening) acquireChild(a Agent) error {
	o.host.mu.Lock()
	err := context.Cause(o.ctx)
	if err == nil {
		o.child = o.host.acquireChildLocked(o.ws.Dir, a)
	}
	o.host.mu.Unlock()
	if err != nil {
		return err
	}
	err = o.wait(o.child.ready, "init_timeout", "start")
	if err != nil && o.ctx.Err() == nil { // it has timed out
		o.host.mu.Lock()
		defer o.host.mu.Unlock()
		o.child.noteLocked(Broken, err.Error())
	}
	return err
}

// wait gives the agent its time to do something.
func (o *opening) wait(done <-chan struct{}, code, what string) error {
	limit := o.host.Settings.AgentTimeout
	ctx, cancel := context.WithTimeoutCause(o.ctx, limit,
		session.Refuse(session.TimedOut, code, "%s did not %s within %s; try again, or raise --agent-timeout", o.child.agent, what, limit))
	defer cancel()
	return await(ctx, done)
}

// bindLocked makes the session to which the agent's updates under an id go.
func (o *opening) bindLocked(id string) *hosted {
	s := &hosted{
		host: o.host, ws: o.ws, child: o.child, id: id, agentID: id, epoch: uuid.NewString(), createdAt: o.host.Now(),
		gone: make(chan struct{}), released: make(chan struct{}), clients: map[string]int{}, subscribers: map[*Subscription]bool{},
	}
	o.child.sessions[id] = s
	o.child.users++
	o.host.filter.claim(id)
	return s
}

// request has the agent make or restore a session, which is then o's. from is the
// one to fork or to restore.
func (o *opening) request(method, from, timeoutCode, what string) error {
	params := fields{"cwd": o.ws.Dir, "mcpServers": []any{}, "_meta": all.SessionMeta()}
	if from != "" {
		params["sessionId"] = from
	}
	var failure error
	answered := make(chan struct{})
	o.child.conn.Call(method, params, func(m acp.Message) {
		o.host.mu.Lock()
		defer o.host.mu.Unlock()
		failure = o.answeredLocked(m, what)
		close(answered)
	})
	if err := o.wait(answered, timeoutCode, what); err != nil {
		return err
	}
	return failure
}

// answeredLocked runs before the agent's next update is read, and maybe after o has finished.
func (o *opening) answeredLocked(m acp.Message, what string) error {
	h, c, result := o.host, o.child, gjson.ParseBytes(m.Result)
	if refusal := m.Refusal(); refusal != nil && refusal.Code == acp.NoSuchResource && o.restoring != "" {
		return session.Refuse(session.Missing, "session_not_found", "%s no longer has this session", c.agent).With("sessionId", o.restoring)
	} else if refusal != nil {
		if refusal.Code == acp.AuthRequired {
			c.noteLocked(SignInToOpen, refusal.Message)
		} else if what == startSession {
			c.noteLocked(Broken, refusal.Message)
		}
		return c.refused(what, refusal)
	}
	c.noteLocked(Opened, "")
	if o.restoring == "" {
		id := result.Get("sessionId").Str
		switch {
		case !usableID(id):
			return session.Refuse(session.AgentFailed, "agent_failed", "%s gave no usable session id", c.agent)
		case h.takenLocked(id):
			return session.Refuse(session.Conflict, "session_id_conflict", "%s gave the id of another session", c.agent).With("sessionId", id)
		case !h.openings[o]:
			o.bindLocked(id).leaveLocked(nil)
			return nil
		}
		o.session = o.bindLocked(id)
	}
	o.session.settings = parseSettings(result)
	if o.restoring == "" {
		h.offers[c.agent] = o.session.settings.shown()
	}
	return nil
}

func usableID(id string) bool {
	return id != "" && len(id) <= session.TitleLength && !strings.ContainsFunc(id, unicode.IsControl)
}

func (h *Host) takenLocked(id string) bool {
	for o := range h.openings {
		if o.session != nil && o.session.id == id {
			return true
		}
	}
	return h.findLocked(id) != nil || h.restoringLocked(id) != nil
}

// register stores o's session and makes it live, with its first client. prepare
// runs under the lock just before.
func (o *opening) register(note session.Hosting, prepare func(*hosted)) (Attachment, error) {
	h, s := o.host, o.session
	err := o.ws.Usable()
	if err == nil {
		note.SessionID, note.Agent, note.Directory, note.CreatedAt = s.id, o.child.agent, o.ws.Dir, s.createdAt
		err = h.Archive.NoteHosting(o.ctx, note)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := cmp.Or(o.ws.Usable(), context.Cause(o.ctx), err); err != nil {
		return Attachment{}, err
	}
	prepare(s)
	delete(h.openings, o)
	s.live, s.heldSince, h.sessions[s.id] = true, h.Now(), s
	s.reportLocked(s.heldSince)
	h.Workspaces.Bump(o.ws.Dir)
	if s.offeredTitle != "" {
		s.storeTitleLocked()
	}
	return s.attachLocked("", false), nil
}
