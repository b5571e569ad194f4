package hook

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

const (
	// trailLength is how far a reader may fall behind and still see every change.
	trailLength = 16
	maxThreads  = 256
	maxChildren = 256
	maxPath     = 4096
)

// processFile is all that one process has told its hooks.
type processFile struct {
	Process proc.Identity `json:"process"`
	Since   session.Time  `json:"since"`   // when the process began; zero if unknown
	Threads []*thread     `json:"threads"` // the one last spoken of is last
	// InTerminal says that it began as one session in a terminal.
	InTerminal bool    `json:"in_terminal,omitempty"`
	Children   []child `json:"children,omitempty"`
	// Steps counts the changes ever made, and Trail holds the latest of them.
	Steps int    `json:"steps"`
	Trail []step `json:"trail"`
}

// event is an agent's event, with the id under which its ask is offered, if it is.
type event struct {
	agent.Event
	offerID string
	halted  bool // its hook is to end the turn
}

// child is a subagent that has a session id of its own.
type child struct {
	ID     string `json:"id"`
	Parent string `json:"parent"`
}

// step is what a holder said next. An empty session id says that it ended.
type step struct {
	Says     session.Observation `json:"says"`
	Command  string              `json:"command,omitempty"` // what approving Says.Ask would start
	Offers   []offered           `json:"offers,omitempty"`
	ReplyTo  string              `json:"reply_to,omitempty"` // see thread
	Attended bool                `json:"attended,omitempty"`
	// Asks are given if any is sealed. A reader works out the text of the rest from them.
	Asks []ask `json:"asks,omitempty"`

	lookout *proc.Lookout // a reader's watch for Command
}

func (t *thread) step() step {
	s := step{Says: t.Says, ReplyTo: t.ReplyTo, Attended: t.Attended}
	if t.sealed() {
		s.Asks = slices.Clone(t.Asks)
	}
	if len(t.Asks) == 1 {
		s.Command = t.Asks[0].Command
	}
	for _, a := range t.Asks {
		if a.Offer != "" {
			s.Offers = append(s.Offers, offered{a.Offer, a.Command})
		}
	}
	return s
}

// offers returns the ids of the asks and finished turns that hooks have waited on, and that are not over.
func (pf *processFile) offers() (ids []string) {
	for _, t := range pf.Threads {
		for _, o := range t.step().Offers {
			ids = append(ids, o.ID)
		}
		if t.ReplyTo != "" {
			ids = append(ids, t.ReplyTo)
		}
	}
	return ids
}

// offered returns the ask with this offer, and its thread, or nil.
func (pf *processFile) offered(id string) (*thread, *ask) {
	for _, t := range pf.Threads {
		if i := slices.IndexFunc(t.Asks, func(a ask) bool { return a.Offer == id }); i >= 0 {
			return t, &t.Asks[i]
		}
	}
	return nil, nil
}

// settle ends the ask with this offer, which has been answered, or begins the turn that a reply opens.
func (pf *processFile) settle(id string, interrupted bool, now session.Time) {
	if i := slices.IndexFunc(pf.Threads, func(t *thread) bool { return t.ReplyTo == id }); i >= 0 {
		pf.Threads[i].follow(&event{Event: agent.Event{Kind: agent.Busy}}, now)
		pf.note(pf.Threads[i].step())
	}
	if t, _ := pf.offered(id); t != nil {
		t.Asks = slices.DeleteFunc(t.Asks, func(a ask) bool { return a.Offer == id })
		var e event
		if interrupted {
			e.Kind, e.Outcome = agent.Stopped, session.Cancelled
		}
		t.follow(&e, now)
		pf.note(t.step())
	}
}

// record advances pf by an event. seed is what is known of the process. screen gets
// the event's thread before anything is copied from it.
func (pf *processFile) record(e *event, seed session.Observation, now session.Time, screen func(*thread)) {
	if e.Parent != "" {
		if c := (child{e.SessionID, e.Parent}); !slices.Contains(pf.Children, c) {
			pf.Children = append(pf.Children[max(len(pf.Children)-maxChildren, 0):], c)
		}
		return
	}
	// Parents are listed before their children, so one pass back finds the root.
	for _, c := range slices.Backward(pf.Children) {
		if c.ID == e.SessionID {
			e.Subagent, e.SessionID = cmp.Or(e.Subagent, c.ID), c.Parent
		}
	}
	at := pf.find(e.SessionID)
	var t *thread
	switch {
	case e.Kind == agent.Exited && e.Subagent == "":
		if at >= 0 {
			pf.drop(at)
		}
		return
	case at >= 0:
		t = pf.Threads[at]
		pf.Threads = slices.Delete(pf.Threads, at, at+1)
	case !opens(e.Kind) && pf.Steps > 0:
		return // it trails a session that has ended
	default:
		t = pf.open(&e.Event, seed, now)
	}
	pf.Threads = append(pf.Threads, t)
	before := t.step()
	t.Stoppable, t.Attended = e.Stoppable, e.Attended
	t.takeStop(e)
	t.follow(e, now)
	if t.Says.Directory == "" {
		t.Says.Directory = session.Cut(session.Clean(e.Directory), maxPath)
	}
	screen(t)
	if at < 0 || !reflect.DeepEqual(before, t.step()) {
		pf.note(t.step())
	}
}

// find returns the index of a session's thread, or -1.
func (pf *processFile) find(sessionID string) int {
	return slices.IndexFunc(pf.Threads, func(t *thread) bool { return t.Says.SessionID == sessionID })
}

func opens(kind agent.EventKind) bool {
	return slices.Contains([]agent.EventKind{agent.Launched, agent.Described, agent.Prompted, agent.Busy, agent.ToolStarted, agent.Asked}, kind)
}

// open returns a new thread. In a process that shows one session at a time it
// takes the place of the one before, unless that one may still be at work.
func (pf *processFile) open(e *agent.Event, seed session.Observation, now session.Time) *thread {
	t := &thread{Says: seed}
	t.Says.SessionID, t.Says.Status, t.Says.HeldSince = e.SessionID, session.Unknown, now
	t.Says.Holder = fmt.Sprint(pf.Process.PID, " ", pf.Process.Start, " ", pf.Steps)
	if e.Kind != agent.Launched {
		t.Says.HeldSince = seed.HeldSince // it may have been open for as long as the process
	}
	if e.Detached {
		t.Says.Terminal = session.Terminal{}
	}
	latest := len(pf.Threads) - 1
	for i, old := range slices.Backward(pf.Threads) {
		switch {
		case !e.Sole || old.busy() && e.Kind != agent.Launched:
		case i == latest:
			t.Says.Holder, pf.Threads = old.Says.Holder, pf.Threads[:i]
		default:
			pf.drop(i)
		}
	}
	if len(pf.Threads) >= maxThreads {
		pf.drop(0)
	}
	return t
}

func (pf *processFile) drop(i int) {
	pf.note(step{Says: session.Observation{Holder: pf.Threads[i].Says.Holder}})
	pf.Threads = slices.Delete(pf.Threads, i, i+1)
}

func (pf *processFile) note(s step) {
	pf.Steps++
	pf.Trail = append(pf.Trail[max(len(pf.Trail)+1-trailLength, 0):], s)
}
