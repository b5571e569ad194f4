package session

import "strings"

// Source is one way to learn a session's status.
type Source string

// The sources, strongest first.
const (
	SourceHost       Source = "host"  // our own ACP child
	SourceAgent      Source = "agent" // the agent's own status file, socket or plugin
	SourceHerdr      Source = "herdr"
	SourceHook       Source = "hook"
	SourceReport     Source = "report" // the session's own word, by `whowaits report`
	SourceTranscript Source = "transcript"
	SourceProcess    Source = "process" // knows only that a process holds the session
	SourceMCP        Source = "mcp"     // knows only that a client runs an MCP server
)

// ReportPrefix begins the id of each session that reports for itself, and of no other.
const ReportPrefix = "report-"

// IsReported reports whether id is that of a session that reports for itself.
func IsReported(id string) bool { return strings.HasPrefix(id, ReportPrefix) }

// Observation is what one source says of one session at present. While any
// source has something to say, the session is connected.
type Observation struct {
	SessionID string `json:"SessionID"`
	// Placeholder says that the source knows no session's id, and made this one up.
	// Its row is folded into the real one when a link appears.
	Placeholder bool `json:"StandIn"`
	// Tentative says that the id may be a subagent's, or may never be used, so
	// it gets no row until something else shows that it should.
	Tentative bool   `json:"Tentative"`
	Source    Source `json:"Source"`
	// Holder tells apart the sources of one feed, such as two processes that
	// resumed the same session. It stays the same when a holder changes session.
	Holder    string `json:"Holder"`
	HeldSince Time   `json:"HeldSince"` // zero if unknown

	// Status is Working, Blocked, Idle (no turn is running) or Unknown.
	Status Status `json:"Status"`
	Reason Reason `json:"Reason"`
	Ask    *Ask   `json:"Ask"` // what a blocked session asks, if the source knows
	// Doing is what a working session does, from a source that has no tool calls to tell by.
	Doing string `json:"Doing,omitempty"`
	// Exited says that this is the last word of a holder that has ended already. It connects nothing.
	Exited bool `json:"Exited,omitempty"`
	// AsksInOrder says that of several open calls, the oldest is the one asked about.
	AsksInOrder bool `json:"AsksInOrder"`
	// MissesQuestions says that the source calls a session working while it asks a question, which only its transcript shows.
	MissesQuestions bool `json:"MissesQuestions,omitempty"`
	// MissesPermissions says that the session may ask for permission, which neither the source nor the transcript would show.
	MissesPermissions bool `json:"MissesPermissions,omitempty"`
	// PaneDoubted, unless zero, is when Terminal may last have changed to another session.
	PaneDoubted Time `json:"PaneDoubted,omitempty"`
	// ShowsLate says that the source names a session only from a prompt on, so that a turn since HeldSince may be over already.
	ShowsLate bool `json:"ShowsLate,omitempty"`
	At        Time `json:"At"` // the source's own date for Status; zero if it has none

	// Heard is the latest sign that a running turn goes on, from a source that
	// can miss a turn's end. An end that another source saw later overrules it.
	Heard Time `json:"Heard"`

	// Started, Ended and Outcome describe the latest turn, where the source
	// knows of it. Ended is zero while that turn runs.
	Started Time    `json:"Started"`
	Ended   Time    `json:"Ended"`
	Outcome Outcome `json:"Outcome"` // empty if the source cannot tell
	// Unsure says that the source reports a failed or cancelled turn as
	// completed too, so the transcript gets a moment to correct it.
	Unsure bool `json:"Unsure"`
	// EndsUnrecorded says that the transcript does not tell when a turn is complete, so alone it shows no status.
	EndsUnrecorded bool `json:"EndsUnrecorded,omitempty"`
	// Background says that subagents are at work, so the transcript's record of
	// a finished turn does not end it.
	Background bool `json:"Background"`
	// Unseen says that the source itself counts the result as not looked at.
	// When an idle source stops saying so, the user has looked.
	Unseen    bool   `json:"Unseen"`
	LastWords string `json:"LastWords"`
	// Watermark is given by the host, which has shown it already.
	Watermark Time `json:"Watermark"`
	ResetAt   Time `json:"ResetAt"` // when a rate limit ends

	// Asks are the open asks that can be answered through Route, oldest first.
	Asks []Ask `json:"Asks"`
	// Route is the name of the feed that takes answers and, with TakesReplies and TakesStops, text and stops.
	Route        string `json:"Desk"`
	TakesReplies bool   `json:"TakesReplies"`
	TakesStops   bool   `json:"TakesStops,omitempty"`

	Client    string   `json:"Client"`
	Directory string   `json:"Directory"`
	Title     string   `json:"Title"`
	PID       int      `json:"PID"`
	Terminal  Terminal `json:"Terminal"`
	Workspace string   `json:"Workspace"` // the Herdr workspace
}

// Running reports whether o says that a turn is under way.
func (o *Observation) Running() bool {
	return o.Status == Working || o.Status == Blocked && o.Reason != Dialog
}

// Sink takes what sources see. A feed is one reader of sources, and each
// call gives all that the feed sees: what it leaves out has ended.
type Sink interface {
	// Rebuild gives a feed's first read, or its first after an outage. What
	// changed meanwhile happened at a time that nobody saw.
	Rebuild(feed string, all []Observation)
	// Update gives a later read.
	Update(feed string, all []Observation)
}
