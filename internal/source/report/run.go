package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

const (
	// A session may take burst steps at once, and then one each pace.
	burst = 20
	pace  = time.Second
)

// run is one session, from its first report to the end of its process. Its JSON is a stored format.
type run struct {
	ID        string       `json:"id"`
	Client    string       `json:"client"`
	Name      string       `json:"name"`
	Directory string       `json:"directory"`
	Began     session.Time `json:"began"`

	Process  proc.Identity    `json:"process"`
	Boot     string           `json:"boot,omitempty"`
	Named    bool             `json:"named,omitempty"` // Process was given by its pid
	Caller   proc.Identity    `json:"caller"`          // of the latest report
	Terminal session.Terminal `json:"terminal,omitzero"`
	Gone     bool             `json:"gone,omitempty"` // by its own word

	// Steps counts the steps ever taken, and Trail holds the latest burst of them.
	Steps int    `json:"steps"`
	Trail []step `json:"trail"`
	// Held is the newest step, if the rate does not allow it yet. Spent is when a whole burst is allowed again.
	Held  *step        `json:"held,omitempty"`
	Spent session.Time `json:"spent"`
	// Removed is when the session was removed from the history. No text of it is kept from then on.
	Removed session.Time `json:"removed,omitempty"`
}

// step is how a session stood after one report. Its JSON is a stored format.
type step struct {
	At      session.Time   `json:"at"`
	Status  session.Status `json:"status"`
	Since   session.Time   `json:"since"` // when the status began
	Title   string         `json:"title,omitempty"`
	Message string         `json:"message,omitempty"`
	// Started, Ended and Outcome describe the latest turn.
	Started session.Time    `json:"started,omitempty"`
	Ended   session.Time    `json:"ended,omitempty"`
	Outcome session.Outcome `json:"outcome,omitempty"`
	// Unlogged says that it has no text and gets no line in the log.
	Unlogged bool `json:"unlogged,omitempty"`
}

func (s *step) inTurn() bool { return s.Status == session.Working || s.Status == session.Blocked }

func (s *step) conceal() { s.Title, s.Message, s.Unlogged = "", "", true }

// next returns the step that a report makes of s, and whether that is news.
func (s step) next(r *Report, now session.Time) (step, bool) {
	n := s
	n.At, n.Status, n.Unlogged = now, r.Status, false
	n.Title = cmp.Or(session.Excerpt(session.Clean(r.Title), session.TitleLength), s.Title)
	n.Message = session.Cut(session.Clean(session.Uncoloured(r.Message)), messageLength)
	// Each done is a result of its own, and other words make another ask.
	if n.Status != s.Status || n.Status == session.Done || n.Status == session.Blocked && n.Message != s.Message {
		n.Since = now
	}
	if !s.inTurn() && n.Status != session.Idle {
		n.Started, n.Ended, n.Outcome = now, 0, ""
	}
	switch {
	case r.Failed:
		n.Ended, n.Outcome = now, session.Failed
	case n.Status == session.Done:
		n.Ended, n.Outcome = now, session.Completed
	case n.Status == session.Idle && s.inTurn():
		n.Ended, n.Outcome = now, session.Cancelled
	}
	return n, n.Since != s.Since || n.Title != s.Title || n.Message != s.Message
}

// newest returns the latest step, held or not. It is the zero step before the first.
func (r *run) newest() step {
	switch {
	case r.Held != nil:
		return *r.Held
	case len(r.Trail) > 0:
		return r.Trail[len(r.Trail)-1]
	default:
		return step{}
	}
}

func (r *run) over() bool { return r.Gone || r.Boot != proc.BootID() || !r.Process.Alive() }

// mayStep reports whether the rate allows a step.
func (r *run) mayStep(now session.Time) bool {
	owed := r.Spent.Sub(now)
	return owed <= (burst-1)*pace || owed > 2*burst*pace // the clock was set back
}

// take puts the held step on the trail, and returns it.
func (r *run) take(now session.Time) step {
	s := *r.Held
	r.Held, r.Steps, r.Spent = nil, r.Steps+1, min(max(r.Spent, now).Add(pace), now.Add(burst*pace))
	r.Trail = append(slices.Clip(r.Trail[max(len(r.Trail)+1-burst, 0):]), s)
	return s
}

func (r *run) conceal() {
	for i := range r.Trail {
		r.Trail[i].conceal()
	}
	if r.Held != nil {
		r.Held.conceal()
	}
}

// observation returns what r says at one of its steps.
func (r *run) observation(s step) session.Observation {
	o := session.Observation{
		SessionID: r.ID, Source: session.SourceReport, Holder: r.ID, HeldSince: r.Began,
		Status: s.Status, At: s.Since, Heard: s.At, Started: s.Started, Ended: s.Ended, Outcome: s.Outcome,
		Client: r.Client, Directory: r.Directory, Title: cmp.Or(s.Title, r.Name), PID: r.Process.PID, Terminal: r.Terminal,
	}
	line := session.Excerpt(s.Message, session.SummaryLength)
	switch s.Status {
	case session.Working:
		o.Doing = line
	case session.Blocked:
		o.Reason = session.Question
		if line != "" {
			o.Ask = &session.Ask{ID: fmt.Sprint(s.Since), Kind: session.Question, Summary: line}
		}
	case session.Done:
		o.Status, o.Unseen, o.LastWords = session.Idle, true, session.Ending(s.Message)
	}
	if s.Ended != 0 && s.Ended <= r.Removed { // its result went with it
		o.Ended, o.Outcome, o.Unseen = 0, "", false
	}
	return o
}
