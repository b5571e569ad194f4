// Package session is the vocabulary that every other package shares, with the
// rules that need no I/O. It imports nothing of ours.
package session

import "cmp"

// Session is one conversation with one agent, as the catalog lists it.
type Session struct {
	ID      string  `json:"ID"` // the agent's own id
	Machine Machine `json:"Machine"`
	Details
	Place
	Tally
	Labels

	// Spending is its Tokens as they are priced. The store keeps it up to date.
	Spending Spending `json:"Spending,omitempty"`
	// Name was given outside the transcript, and outranks Details.Title.
	Name string `json:"Name"`
	// Nested says that it is not listed at the top: it is a helper, or a subagent of a session
	// that is listed, deleted or hidden. A pin, a group or the archive brings it to the top, unless its
	// parent is kept out. Orphan says that its parent was never read. The store keeps both up to date.
	Nested bool `json:"Nested,omitempty"`
	Orphan bool `json:"Orphan,omitempty"`
	// ForkedFrom is the session whose history this one continues.
	ForkedFrom string `json:"ForkedFrom"`
	// Messages counts the stored messages, hidden ones included. The first
	// Inherited of them are copies from another session.
	Messages  int       `json:"Messages"`
	Inherited int       `json:"Inherited"`
	Numbering Numbering `json:"Numbering"`

	FirstSeen Time `json:"FirstSeen"` // when we first learned of it
	StartedAt Time `json:"StartedAt"` // its first record; zero with no transcript
	// LastSeen is the sort key: the later of the last record and the
	// watermark. It never moves back.
	LastSeen Time `json:"LastSeen"`
	EndedAt  Time `json:"EndedAt"` // when we saw its last process end
	PID      int  `json:"PID"`     // the last process known to hold it

	Workspace string `json:"Workspace"` // the Herdr workspace that it last ran in
	// Absorbed says that JoinedTo has a transcript, which has these calls too.
	Absorbed bool `json:"Absorbed"`

	// HostedBy names the command that last hosted it; empty if we never have.
	HostedBy string `json:"HostedBy"`
	// SourceType and SourceID are the labels of the program that had us create it.
	SourceType string `json:"SourceType"`
	SourceID   string `json:"SourceID"`
	// Provisional says that its messages are our own copy of hosted turns, which the
	// agent's transcript replaces if it appears.
	Provisional bool `json:"Provisional"`

	SourceMissing bool `json:"SourceMissing"` // the agent's transcript is gone
	ClockSkew     bool `json:"ClockSkew"`     // some records were dated in the future
}

// Details are the facts that a transcript states about its session.
type Details struct {
	Client        string `json:"Client"`
	ClientVersion string `json:"ClientVersion"`
	Directory     string `json:"Directory"`
	Branch        string `json:"Branch"`
	Model         string `json:"Model"`
	Title         string `json:"Title"`
	ParentID      string `json:"ParentID"`     // set on a subagent
	DeclaredFork  string `json:"DeclaredFork"` // the session that the transcript says it forked from
	// JoinedTo is set on an MCP process: the agent's own session that it served.
	JoinedTo string `json:"JoinedTo"`
	// Helper says that the agent ran it for its own ends, such as a review. It is never
	// listed at the top, though it may name no parent.
	Helper bool `json:"Helper,omitempty"`
}

// Merge takes what newer knows. The directory stays the one the session began
// in, since agents record each cd that they make.
func (d *Details) Merge(newer Details) {
	d.Directory = cmp.Or(d.Directory, newer.Directory)
	d.Client = cmp.Or(newer.Client, d.Client)
	d.ClientVersion = cmp.Or(newer.ClientVersion, d.ClientVersion)
	d.Branch = cmp.Or(newer.Branch, d.Branch)
	d.Model = cmp.Or(newer.Model, d.Model)
	d.Title = cmp.Or(newer.Title, d.Title)
	d.ParentID = cmp.Or(newer.ParentID, d.ParentID)
	d.DeclaredFork = cmp.Or(newer.DeclaredFork, d.DeclaredFork)
	d.JoinedTo = cmp.Or(newer.JoinedTo, d.JoinedTo)
	d.Helper = d.Helper || newer.Helper
}

// Machine is one computer. The id is permanent; the name is a label.
type Machine struct {
	ID   string `json:"ID"`
	Name string `json:"Name"`
}

// DisplayTitle returns the best name that s has, which may be none.
func (s *Session) DisplayTitle() string {
	return cmp.Or(s.GivenName(), s.FirstPrompt)
}

// GivenName returns the name that the user or else the agent gave s, if any.
func (s *Session) GivenName() string {
	return cmp.Or(s.UserName, s.Name, s.Title)
}

// CreatedAt returns when s began, as far as we know. A fork that has nothing of
// its own yet began when we made it, not with the history that it holds.
func (s *Session) CreatedAt() Time {
	if s.StartedAt == 0 || s.HostedBy != "" && s.Inherited == s.Messages {
		return min(s.FirstSeen, s.ShownLastSeen())
	}
	return min(s.StartedAt, s.FirstSeen)
}

// Listed reports whether s belongs in the history. An agent that was opened and
// closed with nothing said does not, nor does an MCP process that adds nothing to
// the session that it served.
func (s *Session) Listed() bool {
	return s.LastSeen != 0 && (s.JoinedTo == "" || !s.Absorbed && s.Calls > 0)
}

// ShownLastSeen returns LastSeen or, for a session that has done nothing yet,
// when we first saw it.
func (s *Session) ShownLastSeen() Time {
	return cmp.Or(s.LastSeen, s.FirstSeen)
}

// Record is all that is stored about a session but its messages.
type Record struct {
	Session
	Turn      Turn      `json:"Turn"`
	Attention Attention `json:"Attention"`
}

// Version names one state of the catalog. Versions are compared for equality only.
type Version struct {
	Generation string // new at each start
	Revision   int64
}

// Progress counts transcripts, and the sessions that are being read again from their originals.
type Progress struct {
	Done, Total               int
	Complete                  bool
	ReindexDone, ReindexTotal int
	DiskFull                  bool // the index waits for room
}
