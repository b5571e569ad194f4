package agent

import (
	"strings"
	"time"

	"whowaits/internal/session"
)

// ACP says how an agent is run as our child. With no Command, it cannot be.
type ACP struct {
	Command []string
	Install string   // the shell command that installs Command's program
	Environ []string // what it gets unless the daemon has its own
	// LoadDelay, if set, returns how long to wait before it may load a session.
	LoadDelay func(began, now session.Time) time.Duration
	// SessionMeta goes into the _meta of each request that opens a session. Its keys are this agent's own.
	SessionMeta map[string]any
	// ModeText, unless empty, begins a chunk of its reply that is only the name of its new mode.
	ModeText string
	// SignIn tells a user how to sign in to it.
	SignIn string
	// Lasting returns, for an option that also decides later asks, what its name leaves out of
	// what it allows and where that is kept. It returns "" for one that it does not know.
	Lasting func(id, name string) string
	// Unwatched is set if only our hooks tell which session it holds in a terminal.
	Unwatched *Unwatched
	// Extensions has the gjson path at which its messages hold each.
	Extensions map[Extension]string
}

// Unwatched has the words of a command line by which to tell whether a process may hold a session.
type Unwatched struct {
	Resuming []string // the flags that open a stored session, which may follow as their value
	Never    []string // the commands and flags of a process that holds none, or that another source follows
}

// Hostable returns those that can be run as our children.
func (s Set) Hostable() Set { return s.Where(func(a Agent) bool { return a.ACP.Command != nil }) }

// Extension is something that an agent tells beyond the protocol.
type Extension int

// The extensions.
const (
	ToolName     Extension = iota // in a tool call
	Questions                     // in the tool call of an ask
	TurnFailed                    // in a session_info_update, though the turn will seem to end well
	BranchPoint                   // in a prompt's result
	Conversation                  // in a notification of its own: the id of the transcript that it now writes
	OutlivesTurn                  // in a form that it does not wait for
	TitleAsks                     // in a form's field whose title is the question, and whose description is the header
	OtherOption                   // in a form's field: the option that stands for the user's own words
)

// MCP says how an agent behaves as the client of an MCP server.
type MCP struct {
	Add    string // the shell command that gives it our server
	Client string // what it calls itself
	// PerServer says that a dash and the server's name follow Client.
	PerServer bool
	// Meta is the key in each call's _meta that names the calling session. Without
	// one, it is the session that the agent's process holds, as its hooks tell or, with
	// PIDFiles, its FolderFeeds.
	Meta     string
	PIDFiles bool
	// MetaOptional says that some versions send no Meta, and then count as agents without one.
	MetaOptional bool
	// Variable names the session in a server's environment. It counts last, since it
	// still names the old session after /clear.
	Variable string
}

// OfMCPClient returns the agent that gives MCP servers this name, or the zero Agent.
func (s Set) OfMCPClient(client string) Agent {
	return s.Find(func(a Agent) bool {
		return a.MCP.Client != "" && (client == a.MCP.Client || a.MCP.PerServer && strings.HasPrefix(client, a.MCP.Client))
	})
}

// Dialog is how an agent draws one kind of ask in its terminal. An option's digit must
// pick it at once and Esc decline, so that Enter is never needed.
type Dialog struct {
	Kind session.Reason
	// Top is a regular expression for its first line, and Footer for the screen's last.
	Top, Footer string
	// Ruled says that Top is a rule, which the dialog's own text cannot imitate, so
	// the nearest one counts. Otherwise the first on the screen does, lest text be hidden.
	Ruled bool
	// Heading matches the lines that say nothing of this one ask. A question must start
	// with one, whose group, if any, is the question's header.
	Heading string
	// TextOption starts the label of a question's first option that leads to a text field.
	TextOption string
}
