package host

import (
	"time"

	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

// hosted is one session. The Host's lock guards it.
type hosted struct {
	host  *Host
	ws    *workspace.Workspace
	child *child
	epoch string
	// agentID is what the agent calls it. It stays when id moves on to a new conversation.
	agentID string
	// gone is closed once it is no longer live, and released once the agent has let go of it too.
	gone, released chan struct{}

	id                   string
	sourceType, sourceID string
	shared               bool // it is the one that a create without a thread attaches to
	live, closing        bool
	ending               Ending // set as it begins to close
	name, offeredTitle   string
	namedByUser          bool
	createdAt, heldSince session.Time
	settings             settings
	observation          session.Observation // what the LiveView was last told

	clients  map[string]int // attaches, by client id
	lastUsed time.Time

	pending []*prompt // those with no terminal yet, in order
	// running is the one that the agent works on. It may have its terminal already.
	running   *prompt
	forks     int // under way; no turn starts meanwhile
	watermark session.Time
	turnError *Failure
	terminals []Terminal
	recorder  recorder
	asks      []*Ask
	resolved  []resolution

	ring        ring
	history     history
	subscribers map[*Subscription]bool
}

// fields are those of a JSON object.
type fields = map[string]any

// with calls f under the lock, on a session that a client may use.
func (h *Host) with(id string, f func(*hosted) error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.findLocked(id)
	if s == nil {
		return session.ErrNotFound
	}
	if err := s.ws.Usable(); err != nil {
		return err
	}
	if s.closing {
		return session.ErrNotFound
	}
	return f(s)
}

// changedLocked must accompany each change to what stateLocked returns.
func (s *hosted) changedLocked() { s.host.stamp.Add(1) }

// reportLocked tells the LiveView of s's status, which it has had since at.
func (s *hosted) reportLocked(at session.Time) {
	s.changedLocked()
	turn := &s.recorder.turn
	o := session.Observation{
		SessionID: s.id, Holder: s.id, Source: session.SourceHost, HeldSince: s.heldSince, Client: s.child.agent, Directory: s.ws.Dir,
		Status: session.Idle, At: at, Watermark: s.watermark, Route: FeedName, TakesReplies: true, TakesStops: true, Asks: s.offersLocked(),
		Started: turn.Started, Ended: turn.Ended, Outcome: turn.Outcome, LastWords: turn.LastWords, ResetAt: turn.ResetAt,
	}
	if len(s.asks) > 0 {
		first := s.asks[0]
		o.Status, o.Reason, o.Ask, o.At = session.Blocked, first.brief.Kind, &first.brief, first.CreatedAt
	} else if turn.Running {
		o.Status = session.Working
	}
	s.observation = o
	s.host.reportAllLocked()
}

func (h *Host) reportAllLocked() {
	var all []session.Observation
	for _, s := range h.sessions {
		all = append(all, s.observation)
	}
	h.LiveView.Update(FeedName, all)
}

// transcribeLocked passes the messages that have become whole to the Archive.
func (s *hosted) transcribeLocked() {
	if messages := s.recorder.take(); len(messages) > 0 {
		s.host.writes.transcribe(s.id, session.Details{Client: s.child.agent, Directory: s.ws.Dir}, messages)
	}
}
