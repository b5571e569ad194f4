// Package agent says what the rest of the program needs to know about a coding
// agent, and holds what the agents' packages share. Each sub-package is all
// that is known about one agent.
package agent

import (
	"context"
	"path/filepath"
	"strings"

	"whowaits/internal/session"
)

// Agent describes one coding agent, as installed for one user.
type Agent struct {
	Name      string // the value of Session.Client, and the name of its program
	Label     string // as its makers write it
	Mark      Mark   // without one it is drawn with a neutral mark
	Home      string // its own folder, which exists once it has been run
	Logs      []Log
	Databases []Database
	// ParserVersion must rise whenever the same transcript would give other messages or
	// details, or a parser's state changes its form. Stored sessions are then read again.
	ParserVersion int
	// Call makes the message for one of its tool calls, as its parser would.
	Call  func(id, tool, input string) session.Message
	Feeds []Feed
	Hooks *Hooks // nil if it has none
	// Resume returns the arguments that make its program go on with a session, when
	// run in that session's folder. It is nil if there are none.
	Resume func(id string) []string
	// ResumeCaution is what a user should know before that, if anything.
	ResumeCaution Caution

	// Variables are those of the environment that move its files. The first names the
	// folder that holds its transcripts, and is set to read a further folder.
	Variables []string
	// Folder is the further folder that this is the agent in, or "" in its own. Environ is then
	// what its program needs to use that folder, as NAME=VALUE. Further sets both.
	Folder  string
	Environ []string
	// Worktrees is where it makes git worktrees of its own, as a path with slashes from the top of a repository.
	Worktrees string
	// PermissionsCommand is what a user types in it to allow a tool in advance, if anything.
	PermissionsCommand string
	Dialogs            []Dialog
	Keyboard           *Keyboard // nil if we cannot type at it
	Launch             Launch
	ACP                ACP
	MCP                MCP
}

// Mark tells an agent's sessions from the others at a glance. It is a plain shape of ours: not
// its maker's logo, and not a circle, which stands for a status.
type Mark struct {
	Path  string // SVG path data in a box of 16 by 16, filled by the even-odd rule
	Color string // as #rrggbb; a middle tone, for both the light and the dark theme
}

// Caution is a warning. Its Text can stand alone.
type Caution struct{ Title, Text string }

// ResumeFlag is the Resume of a program that takes the id as the value of this long flag.
func ResumeFlag(flag string) func(id string) []string {
	return func(id string) []string {
		if strings.HasPrefix(id, "-") { // on its own, it would be read as another flag
			return []string{flag + "=" + id}
		}
		return []string{flag, id}
	}
}

// Env is where agents keep their files.
type Env struct {
	Home   string
	Data   string // our own data folder
	Getenv func(string) string
	// Excluded are the folders whose sessions are never stored, as absolute paths.
	Excluded []string
	// Further are more folders of the agents, each as NAME=FOLDER with an absolute path.
	Further []string
	// NoLogs says that the caller reads no transcript, so an agent that must read files to find its Logs leaves them out.
	NoLogs bool
}

// Dir returns the folder that variable names, or else the one under Home.
func (e Env) Dir(variable string, underHome ...string) string {
	dir := e.Getenv(variable)
	if dir == "" {
		return filepath.Join(e.Home, filepath.Join(underHome...))
	}
	if abs, err := filepath.Abs(dir); err == nil {
		return abs
	}
	return dir
}

// Log is a tree of JSON Lines files that an agent appends to. A file whose name
// ends in .zst is read through zstd, and one that ends in .json whole, through Split.
type Log struct {
	Root string
	// Depth is how many levels of folders may lie between Root and a file.
	Depth int
	// Match reports whether the file at this slash-separated path below Root
	// belongs to the log.
	Match func(rel string) bool
	// Identify returns the id of the session in a file, given its first line.
	// It is nil for a file that serves many sessions.
	Identify func(path, firstLine string) string
	// NewParser returns a parser for the start of a file.
	NewParser func(path, sessionID string) Parser

	// Key returns what a line is known by in every copy of its transcript, even one whose
	// text was edited, and its date. Either may be missing, and so may Key: such a line is
	// known by its text. Lines that share an id are told apart by their order.
	Key func(line string) (id string, at session.Time)
	// Split returns a .json file as the lines that the parser would take in its place.
	Split func(document string) []string
	// Rewritten, unless nil, says that its files are documents that go on growing, and Split is not used.
	Rewritten *Rewritten
	// Spills returns the folder that holds the files of a transcript's session.Spills, as
	// a slash-separated path below Root, as is the transcript's.
	Spills func(rel string) string
	// Directory returns where the session of a transcript, which may be gone, ran, or "". It
	// is nil unless transcripts do not say, so that it may be learnt after they were read.
	Directory func(path string) string
	// Base returns how the name ends of the file that a transcript goes on from, and how many of its
	// bytes the agent needs, or "" if there is none. It is nil if each transcript stands alone.
	Base func(firstLine string) (ending string, length int64)
	// Marker returns the file, below Root, that holds the path of the folder where a
	// transcript's session ran. It is nil if the agent keeps none.
	Marker func(rel string) string
	// Titles is nil unless the agent keeps its sessions' titles beside their transcripts.
	Titles *Titles
}

// Parser turns a transcript's lines into messages. It is a pointer to a struct
// whose exported fields are all that it remembers. They are stored beside the
// read offset, so they must stay small. It is given the lines of all the session's files in
// turn, and must not rely on those files being there.
type Parser interface {
	// Parse adds what line holds to b. The line is a valid JSON object.
	Parse(line string, b *session.Batch)
}

// Feed reads live observations.
type Feed interface {
	// Name is unique among feeds, and tells a user what the feed reads.
	Name() string
	// Run reports to sink until ctx ends. It calls Rebuild promptly, even if
	// there is nothing to report.
	Run(ctx context.Context, sink session.Sink)
	// Health says how the feed is doing. It may be called at any time.
	Health() Health
}

// Health is how a source is doing, for the user.
type Health struct {
	State  State
	Detail string // what was found
	Fix    string // what to do about it, if anything
	// Spoke is when it last said something new; zero if it has not since we started.
	Spoke session.Time
}

// State is the sum of a Health.
type State string

// The states.
const (
	Healthy State = "ok"
	Absent  State = "absent" // there is nothing to read, which may be as it should
	Broken  State = "broken"
)
