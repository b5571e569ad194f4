package live

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"whowaits/internal/session"
)

// observationKey names one source.
type observationKey struct {
	feed, holder string
}

// entry is a session that the hub holds in memory.
type entry struct {
	id           string
	record       session.Record // as last stored
	hasRecord    bool
	observations map[observationKey]session.Observation
	departed     session.Observation
	asks         asks
	subagents    subagents
	sharedFiles  []string
	lastTurn     lastTurn
	looks        titleLooks
	placeholder  bool // its id is made up
	// reported keeps the details that sources gave, for after they are gone.
	reported session.Observation
	located  located
	pane     string // the Herdr pane that it was last seen in

	state
	span        span
	newest      *session.Transition // its latest timeline entry
	result      *session.Transition // and its latest for a result
	rebuiltAt   session.Time        // when its span was last rebuilt
	endedAt     session.Time
	connected   bool
	connectedAt session.Time

	dismissed bool      // see Hub.Dismiss
	abandoned bool      // the user has left it for another session, in the same terminal
	left      *leftOpen // how the last run left it, until that is judged

	recalled    bool // the store has been asked about it
	awaited     bool // a rebuild is about to give it observations
	glimpsed    bool // its record has a turn that may not be stored yet
	saved       session.Presence
	timer       *time.Timer
	hintAwaited bool // a timer will look for a hint
	row         *Row // as last published; nil if it is not in the live view
}

func (e *entry) evidence() *evidence {
	return &evidence{
		observations: slices.SortedFunc(maps.Values(e.observations), compareObservations), turn: e.record.Turn,
		departed: e.departed, subagents: e.subagents, placeholder: e.placeholder, abandoned: e.abandoned, looks: e.looks,
	}
}

// topLevel reports whether e is known to be a session in its own right.
func (e *entry) topLevel() bool {
	if e.subordinate() {
		return false
	}
	if e.record.StartedAt != 0 || e.status != "" {
		return true
	}
	for _, o := range e.observations {
		if !o.Tentative {
			return true
		}
	}
	return false
}

// hosted returns what our own child says of e, if it is one of ours.
func (e *entry) hosted() (session.Observation, bool) {
	for _, o := range e.observations {
		if o.Source == session.SourceHost {
			return o, true
		}
	}
	return session.Observation{}, false
}

// subordinate reports whether e is shown as part of another session.
func (e *entry) subordinate() bool {
	return e.record.ParentID != "" || e.record.JoinedTo != "" || e.record.Helper
}

// noteDetails keeps what the sources know, the strongest having the last word.
func (e *entry) noteDetails(observations []session.Observation) {
	s := &e.reported
	s.Terminal, s.HeldSince = session.Terminal{}, heldSince(observations)
	for _, o := range slices.Backward(observations) {
		s.Client, s.Directory = cmp.Or(o.Client, s.Client), cmp.Or(o.Directory, s.Directory)
		s.Title, s.PID, s.Terminal = cmp.Or(o.Title, s.Title), cmp.Or(o.PID, s.PID), cmp.Or(o.Terminal, s.Terminal)
		if o.Source == session.SourceHerdr {
			e.pane, s.Workspace = o.Terminal.Target, o.Workspace
		}
		s.Doing = o.Doing
		s.AsksInOrder = s.AsksInOrder || o.AsksInOrder
		if o.Outcome != "" {
			s.Ended, s.LastWords, s.ResetAt = o.Ended, o.LastWords, o.ResetAt
		}
	}
	s.Terminal.Ours = slices.ContainsFunc(observations, func(o session.Observation) bool { return o.Terminal.Ours })
	if e.looks.leftPID != 0 && e.looks.leftPID == s.Terminal.PID {
		s.Terminal = session.Terminal{} // it shows another session now
	}
	// Herdr knows where a pane is now, and a process only where it began.
	if e.pane != "" && len(observations) > 0 {
		s.Terminal = session.Terminal{Kind: session.Herdr, Target: e.pane}
	}
}

func (e *entry) client() string    { return cmp.Or(e.record.Client, e.reported.Client) }
func (e *entry) directory() string { return cmp.Or(e.record.Directory, e.reported.Directory) }
func (e *entry) title() string     { return cmp.Or(e.record.DisplayTitle(), e.reported.Title) }

func (e *entry) presence() session.Presence {
	return session.Presence{
		SessionID: e.id, Client: e.reported.Client, Directory: e.reported.Directory, PID: e.reported.PID,
		Workspace: e.reported.Workspace, EndedAt: e.endedAt, Attention: e.Attention, Place: e.located.of(e.reported.Directory),
	}
}
