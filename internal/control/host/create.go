package host

import (
	"context"

	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

// Request says who wants a session, and where.
type Request struct {
	Workspace *workspace.Workspace
	Agent     string // a name; empty means the default, or for a stored session its own
	Client    string // an id that the session gave out before, if any
	// Model and Mode, unless empty, are set in a session that the request makes live.
	Model, Mode string
}

// Creation says what sort of session is wanted.
type Creation struct {
	Request
	// Thread asks for a session of its own, and not the one that is shared by all
	// who use this agent in this workspace.
	Thread               bool
	SourceType, SourceID string
}

// Create starts a session, or attaches to the shared one.
func (h *Host) Create(ctx context.Context, c Creation) (Attachment, error) {
	if err := c.Workspace.Usable(); err != nil {
		return Attachment{}, err
	}
	agent, err := h.choose(c.Agent)
	if err != nil {
		return Attachment{}, err
	}
	joined, o, err := h.joinOrAdmit(ctx, c.Request, func() (claim, error) {
		if c.Thread {
			return claim{}, nil
		}
		return h.sharedLocked(childKey{c.Workspace.Dir, agent.Name}), nil
	})
	if o == nil {
		return joined, err
	}
	defer o.finish()
	if err := o.acquireChild(agent); err != nil {
		return Attachment{}, err
	}
	if err := o.request("session/new", "", "init_timeout", startSession); err != nil {
		return Attachment{}, err
	}
	if err := o.configure(c.Request); err != nil {
		return Attachment{}, err
	}
	return o.register(session.Hosting{SourceType: c.SourceType, SourceID: c.SourceID}, func(s *hosted) {
		s.shared, s.sourceType, s.sourceID = !c.Thread, c.SourceType, c.SourceID
	})
}

// claim is what a request finds: a session to join, something to wait for, or else
// the marks that its opening should bear.
type claim struct {
	live               *hosted
	wait               <-chan struct{}
	restoring, sharing string
}

func (h *Host) sharedLocked(p childKey) claim {
	for _, s := range h.sessions {
		if s.shared && !s.closing && s.child.childKey == p {
			return claim{live: s}
		}
	}
	for o := range h.openings {
		if o.ws.Dir == p.dir && o.sharing == p.agent {
			return claim{wait: o.done}
		}
	}
	return claim{sharing: p.agent}
}

// joinOrAdmit returns an attachment or an opening, as look decides under the lock.
func (h *Host) joinOrAdmit(ctx context.Context, r Request, look func() (claim, error)) (joined Attachment, o *opening, err error) {
	for {
		var c claim
		h.mu.Lock()
		err = r.Workspace.Usable()
		if err == nil {
			c, err = look()
		}
		switch {
		case err != nil || c.wait != nil:
		case c.live != nil:
			joined = c.live.attachLocked(r.Client, true)
		default:
			o, err = h.admitLocked(ctx, r.Workspace)
			if err == nil {
				o.restoring, o.sharing = c.restoring, c.sharing
			}
		}
		h.mu.Unlock()
		if c.wait == nil {
			return joined, o, err
		}
		if err := await(ctx, c.wait); err != nil {
			return Attachment{}, nil, err
		}
	}
}
