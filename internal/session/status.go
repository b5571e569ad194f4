package session

// Status is what a session is doing.
type Status string

// The statuses.
const (
	Working Status = "working"
	Blocked Status = "blocked"
	Done    Status = "done" // a turn ended and the user has not looked
	Idle    Status = "idle"
	Unknown Status = "unknown"
	Gone    Status = "gone"
)

// Reason is why a session is blocked.
type Reason string

// The reasons.
const (
	Permission Reason = "permission"
	Question   Reason = "question"
	Dialog     Reason = "dialog" // a menu or notice, which need not be part of a turn
)

// Outcome is how a turn ended.
type Outcome string

// The outcomes.
const (
	Completed   Outcome = "completed"
	Cancelled   Outcome = "cancelled"
	Failed      Outcome = "error"
	RateLimited Outcome = "rate_limited"
	// No source gives these two: the session ended in mid-turn, as we watched or within a gap.
	Vanished  Outcome = "vanished"
	FoundGone Outcome = "found_gone"
)

// MidTurn reports whether the turn was still running when its session ended.
func (o Outcome) MidTurn() bool { return o == Vanished || o == FoundGone }

// Transition is one entry of the timeline.
type Transition struct {
	ID        int64   `json:"ID"` // zero until stored
	At        Time    `json:"At"`
	SessionID string  `json:"SessionID"`
	Machine   Machine `json:"Machine"`
	Client    string  `json:"Client"`
	Title     string  `json:"Title"`
	Directory string  `json:"Directory"`
	Pane      string  `json:"Pane"` // the qualified Herdr pane, if it ran in one
	Workspace string  `json:"Workspace"`
	From      Status  `json:"From"` // empty on a first sighting
	To        Status  `json:"To"`
	PrevMS    *int64  `json:"PrevMS"` // time spent in From; nil if unknown
	Reason    Reason  `json:"Reason"`
	Outcome   Outcome `json:"Outcome"`
	Detail    string  `json:"Detail"` // what a blocked session asked
	// PrevAbout is what the wait was about, if From is Blocked. The store does not
	// give it back.
	PrevAbout Subject `json:"PrevAbout"`
}

// Subject is what a wait is about.
type Subject struct {
	Reason  Reason `json:"Reason"`
	Summary string `json:"Summary"`        // of the ask; empty if nobody saw it
	Tool    string `json:"Tool,omitempty"` // of its Action, as is Command
	Command string `json:"Command,omitempty"`
}

// TimelineFilter selects entries, newest first.
type TimelineFilter struct {
	Limit     int
	SessionID string
	Machine   string // its id or its name
	Since     Time
	// BeforeAt and BeforeID are the last entry of the page before.
	BeforeAt Time
	BeforeID int64
}

// Attention is what we observed of a session's latest turn, and whether the
// user has looked at its result. Done is derived from it, also after a restart.
type Attention struct {
	// Watermark rises once for each turn that ends while we watch.
	Watermark Time `json:"Watermark"`

	InTurn bool `json:"InTurn"`
	Floor  Time `json:"Floor"`  // a turn end at or before this is old news
	Began  Time `json:"Began"`  // the start of the latest turn; zero if undated
	Closed Time `json:"Closed"` // the end of the latest turn that is over

	ResultAt Time    `json:"ResultAt"` // the end of the latest turn that left a record of ending
	Outcome  Outcome `json:"Outcome"`
	SeenAt   Time    `json:"SeenAt"`
}

// Unseen reports whether a result awaits the user. Someone who cancels a turn
// has seen it.
func (a Attention) Unseen() bool {
	return a.ResultAt > a.SeenAt && a.Outcome != Cancelled
}

// Presence is what watching a session adds to its record.
type Presence struct {
	SessionID string    `json:"SessionID"`
	Client    string    `json:"Client"`
	Directory string    `json:"Directory"`
	Workspace string    `json:"Workspace"`
	PID       int       `json:"PID"`
	EndedAt   Time      `json:"EndedAt"` // zero while connected
	Attention Attention `json:"Attention"`
	Place     Place     `json:"Place,omitzero"` // of Directory
}

// Merge says that a placeholder turned out to be a real session. Its entries since
// it was last gone become that session's, except those from Overlap on, when the
// session had entries of its own.
type Merge struct {
	Placeholder string `json:"StandIn"`
	SessionID   string `json:"SessionID"`
	Overlap     Time   `json:"Overlap"`
	At          Time   `json:"At"` // At is when the link appeared
}
