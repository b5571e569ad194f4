package live

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"whowaits/internal/session"
)

// Row is a session in the live view.
type Row struct {
	ID        string          `json:"ID"`
	Client    string          `json:"Client"`
	Title     string          `json:"Title"`
	Directory string          `json:"Directory"`
	Branch    string          `json:"Branch"`
	Machine   session.Machine `json:"Machine"`
	Remote    bool            `json:"Remote"` // another daemon reported it
	session.Place

	Status      session.Status  `json:"Status"`
	Source      session.Source  `json:"Source"`
	Reason      session.Reason  `json:"Reason"`
	Since       session.Time    `json:"Since"`       // zero if unknown
	Connected   bool            `json:"Connected"`   // false for an unseen result whose process has exited
	ConnectedAt session.Time    `json:"ConnectedAt"` // when we saw it connect
	Placeholder bool            `json:"StandIn"`     // its id is made up
	Outcome     session.Outcome `json:"Outcome"`
	LastWords   string          `json:"LastWords"`
	ResetAt     session.Time    `json:"ResetAt"` // when the rate limit that stopped it ends; zero if unknown
	Watermark   session.Time    `json:"Watermark"`

	// LastTurn is what a finished turn changed and tested, once that has been read.
	LastTurn *session.TurnSummary `json:"LastTurn,omitempty"`

	// SharedFiles are some that another running session in its worktree has edited too.
	SharedFiles []string `json:"SharedFiles,omitempty"`

	// WatchedSince, if Since is zero, may say since when the status has held at least.
	WatchedSince session.Time `json:"WatchedSince"`
	// SnoozedUntil, unless zero, is when the user wants to hear of it again.
	SnoozedUntil session.Time `json:"SnoozedUntil,omitempty"`
	// Dismissed rows are left out of the fleet's view and its changes, but not of Own's.
	Dismissed bool `json:"Dismissed"`

	Stored   int              `json:"Stored"` // messages; zero until the transcript has been read
	Calls    int              `json:"Calls"`
	Errors   int              `json:"Errors"`
	LastTool string           `json:"LastTool"`
	Context  *int             `json:"Context,omitempty"` // how full its context window is, in percent
	Doing    string           `json:"Doing"`
	Terminal session.Terminal `json:"Terminal"`
	Spending session.Spending `json:"Spending,omitempty"`
	// Ask is the oldest ask. Asks are those that can be answered, which Ask is then the first of.
	Ask  *session.Ask  `json:"Ask"`
	Asks []session.Ask `json:"Asks"`

	// Can is what can be done to the session at present.
	Can []session.Ability `json:"Can,omitempty"`
	// WhyNot has the reason and the remedy for what a user may want and cannot do.
	WhyNot map[session.Ability]string `json:"WhyNot,omitempty"`
	Queue  []string                   `json:"Queue,omitempty"` // the ids of the prompts that are stored for it
	Held   int                        `json:"Held,omitempty"`  // how many of them go only when the user sends them
	Hint   string                     `json:"Hint,omitempty"`  // why a working session may be running away
	PID    int                        `json:"-"`               // of the agent's process, if known
}

// heldIn returns the folder of r, which may be nil, if it is an agent's session
// that another process holds.
func (r *Row) heldIn() (directory string, held bool) {
	if r == nil || !r.Connected || r.Placeholder || r.Source == session.SourceHost || r.Source == session.SourceMCP || r.Source == session.SourceReport {
		return "", false
	}
	return r.Directory, true
}

// view returns e's row, or nil if it has none.
func (e *entry) view(machine session.Machine) *Row {
	if e.subordinate() || !e.connected && !e.Unseen() {
		return nil
	}
	r := &Row{
		ID: e.id, Client: e.client(), Title: e.title(), Directory: e.directory(), Place: e.place(), Branch: e.record.Branch, Machine: machine,
		Status: e.status, Source: cmp.Or(e.source, session.SourceTranscript), Reason: e.reason, Since: e.span.start(session.Now()),
		Connected: e.connected, ConnectedAt: e.connectedAt, Placeholder: e.placeholder, Outcome: e.outcome(), Watermark: e.Watermark, Terminal: e.reported.Terminal,
		Stored: e.record.Messages, Calls: e.record.Calls, Errors: e.record.Errors, LastTool: e.record.LastTool, Spending: e.record.Spending,
		WatchedSince: e.span.watchedSince(session.Now()), Dismissed: e.dismissed, PID: e.reported.PID, SharedFiles: e.sharedFiles,
	}
	if !e.connected {
		r.Status, r.Since = session.Done, e.ResultAt
	}
	if r.Outcome == session.FoundGone {
		r.Since, r.WatchedSince = 0, e.ResultAt
	}
	words, resetAt := e.lastWords()
	if r.Outcome == session.RateLimited {
		r.ResetAt = resetAt
	}
	offers, offered := e.offers()
	for _, offer := range offers {
		r.Asks = append(r.Asks, offer.Ask)
	}
	switch call := e.openCall(); {
	case len(offers) > 0:
		r.Ask = &r.Asks[0]
	case offered: // the answer is on its way
	case r.Status == session.Done:
		r.LastWords = words
	case r.Status == session.Blocked && e.ask != nil:
		r.Ask = e.ask
	case r.Status == session.Working && e.reported.Doing != "":
		r.Doing = e.reported.Doing
	case call == nil:
	case r.Status == session.Working:
		r.Doing = call.Doing(r.TopOr(r.Directory))
	case r.Status == session.Blocked && r.Reason != session.Dialog:
		r.Ask = &session.Ask{ID: cmp.Or(call.ID, fmt.Sprint(call.At)), Kind: r.Reason, Summary: call.Summary, Options: call.Options, Action: call.Action}
	}
	r.word()
	return r
}

// word puts r's asks and paths as a person would.
func (r *Row) word() {
	root := r.TopOr(r.Directory)
	r.LastWords = session.ShortPaths(r.LastWords, root)
	for i := range r.Asks {
		r.Asks[i] = r.Asks[i].Worded(root)
	}
	if r.Asks == nil && r.Ask != nil {
		r.Ask = new(r.Ask.Worded(root))
	}
}

// lastWords returns how the latest turn closed. A source may tell before the transcript does.
func (e *entry) lastWords() (words string, resetAt session.Time) {
	t, s := &e.record.Turn, &e.reported
	switch {
	case e.Outcome.MidTurn() && !t.Running:
		return "", 0 // the transcript's are an earlier turn's
	case s.Ended <= e.Floor:
		return t.LastWords, t.ResetAt
	case t.Ended <= e.Floor:
		return cmp.Or(s.LastWords, t.LastWords), s.ResetAt
	default:
		return cmp.Or(t.LastWords, s.LastWords), cmp.Or(t.ResetAt, s.ResetAt)
	}
}

// openCall returns the call that the session is at: the oldest without a result,
// its own or a subagent's. If an ask could be one of several, it returns nil.
func (e *entry) openCall() *session.OpenCall {
	var found []*session.OpenCall
	for _, turn := range append(slices.Collect(maps.Values(e.subagents.running)), e.record.Turn) {
		for i, c := range turn.Open {
			// An older call was left open by a process that died.
			if c.At < e.reported.HeldSince.Add(-startSlack) || c.Purpose == session.Delegating || c.Purpose == session.AskingAside ||
				e.reason == session.Question && c.Purpose != session.Asking {
				continue
			}
			found = append(found, &turn.Open[i])
			if e.reported.AsksInOrder {
				break
			}
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	if own := e.record.Turn.Open; len(own) > 0 && e.status == session.Working {
		return &own[0]
	}
	return nil
}
