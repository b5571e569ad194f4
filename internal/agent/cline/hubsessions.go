package cline

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

const (
	// hubGap is the least time between two looks at a hub whose events alone have changed, and retryEvery at a broken one.
	hubGap     = 400 * time.Millisecond
	retryEvery = 10 * time.Second
	// hubPatience bounds one look, during which no other session's status is read.
	hubPatience = 5 * time.Second
	// rejoinTime is how long we look out for a terminal's return. It leaves its session for a moment to change the mode or the model.
	rejoinTime = 30 * time.Second
)

// hubSession is a session as the hub tells of it.
type hubSession struct {
	status          session.Status
	updated, joined session.Time
	interactive     bool
	client          string  // the id of its terminal, if it has one
	terminal        program // zero if that is not known
	asks            []session.Ask
}

// askHub asks about each session that is in the hub, or may have come there. It does not ask for
// the list of sessions, since the hub then closes the rows of those that were resumed.
func (f *feed) askHub(ctx context.Context, programs func() []program) error {
	h, err := findHub(f.hubFile)
	if err != nil {
		return err
	}
	f.hub = h
	var asked []*tracked
	for _, t := range f.sessions {
		if t.inHub != nil || t.updated >= h.since && (t.unplaced || t.holder.PID == 0 && time.Now().Before(t.askUntil)) {
			asked = append(asked, t)
		}
	}
	if len(asked) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, hubPatience)
	defer cancel()
	c, err := h.connect(ctx)
	if err != nil {
		return err
	}
	defer c.close()
	var clients []client
	for _, t := range asked {
		s, err := f.askAbout(ctx, c, t.id)
		if err != nil {
			return err
		}
		last := t.inHub
		switch {
		case s == nil || s.client == "":
		case last != nil && last.client == s.client:
			s.terminal = last.terminal
		default:
			if clients == nil {
				if clients, err = terminals(ctx, c); err != nil {
					return err
				}
			}
			s.terminal = programOfClient(s.client, clients, programs())
		}
		if last != nil {
			t.askUntil = time.Now().Add(rejoinTime)
		}
		if s != nil {
			t.moved, t.holder = true, program{}
		}
		t.inHub = s
	}
	return nil
}

// askAbout returns a session of the hub's, or nil if it is not live there.
func (f *feed) askAbout(ctx context.Context, c *conn, id string) (*hubSession, error) {
	if err := c.subscribe(ctx, id); err != nil {
		return nil, err
	}
	reply, err := c.call(ctx, "session.get", id, object{})
	if refusedWith(err, "session_not_found") {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// The reply holds the system prompt, so nothing that is kept shares memory with it.
	doc := reply.Get("session")
	s := &hubSession{
		status: statusOf(doc.Get("status").Str), updated: session.Time(agent.Count(doc.Get("updatedAt"))),
		joined: session.Time(agent.Count(doc.Get("participants.0.attachedAt"))), client: strings.Clone(doc.Get("participants.0.clientId").Str),
		interactive: doc.Get("metadata.interactive").Type != gjson.False,
	}
	// A turn whose terminal has gone waits for it for ever, and is still called running. Only one
	// that was sent to the background, as by --zen, needs none.
	background := !s.interactive && doc.Get("metadata.source").Str != "cli" && doc.Get("metadata.pid").Int() == int64(f.hub.process.PID)
	if s.client == "" && (!background || s.status == session.Idle) {
		return nil, nil
	}
	for _, event := range c.approvals {
		if event.Get("sessionId").Str == id {
			p, at := event.Get("payload"), session.Time(agent.Count(event.Get("timestamp")))
			s.asks = append(s.asks, askOf(p.Get("approvalId").Str, p.Get("toolName").Str, p.Get("inputJson").Str, at))
		}
	}
	return s, nil
}

// terminals returns the clients that are Cline's own command line.
func terminals(ctx context.Context, c *conn) ([]client, error) {
	reply, err := c.call(ctx, "client.list", "", object{})
	all := []client{}
	for _, doc := range reply.Get("clients").Array() {
		if doc.Get("clientType").Str == "cli" {
			all = append(all, client{doc.Get("clientId").Str, doc.Get("workspaceContext.cwd").Str, session.Time(agent.Count(doc.Get("connectedAt")))})
		}
	}
	return all, err
}

func (s *hubSession) observation(h *hub) session.Observation {
	o := session.Observation{
		Status: s.status, At: s.updated, HeldSince: s.joined, PID: h.process.PID,
		Route: feedName, TakesReplies: s.interactive, TakesStops: true,
	}
	if s.terminal.PID != 0 {
		o.PID, o.Terminal = s.terminal.PID, s.terminal.pane
	}
	if len(s.asks) == 0 {
		if o.Status == session.Blocked { // the approval is about to be made, or has just been answered
			o.Status = session.Working
		}
		return o
	}
	first := s.asks[0]
	o.Status, o.At = session.Blocked, first.At
	o.Ask = &session.Ask{ID: first.ID, Kind: first.Kind, Summary: first.Summary, Action: first.Action.Brief()}
	o.Asks = slices.DeleteFunc(slices.Clone(s.asks), func(a session.Ask) bool { return len(a.Detail) > session.MaxAskDetail })
	return o
}
