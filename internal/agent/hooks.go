package agent

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// Hooks says how an agent is made to call "whowaits hook", and what its calls mean.
type Hooks struct {
	// File is the user's JSON settings file that takes the hooks or, for a
	// plugin, the file that is wholly ours.
	File string
	// Events are the hook events that we need, and Timeout is what each hook is
	// given, in the agent's own unit.
	Events  []string
	Timeout int
	// AskTimeout, if set, is AskTime in the form that AskEvent's hook is given it.
	AskTimeout int
	// AwaitsReplies says that StopEvent's hook can wait for a reply. It is then given AskTimeout, and AwaitFlag.
	AwaitsReplies bool
	// HidesPrompt says that the terminal shows no prompt while that hook waits.
	HidesPrompt bool
	// Prompting, if set, reports whether a process shows a prompt now, if it tells.
	Prompting func(pid int) (prompting, known bool)
	// Dormant, if set, reports whether a process that has run hooks holds no session at present.
	Dormant func(pid int) bool
	// Plugin, if set, returns the content of File, given the program and arguments
	// to run. A plugin keeps one such process, and writes it a payload per line
	// and reads the replies to its asks.
	Plugin func(command []string) string
	// Steerable, if set, reports whether a process may be sent replies and stops through a plugin that takes them.
	Steerable func(*Caller) bool
	// OnlyShowsAsks says that the plugin can answer none.
	OnlyShowsAsks bool
	// PowerShell says that on Windows the agent gives its hooks to that shell, and to no other.
	PowerShell bool
	// PIDVariable names the variable in which the agent gives hooks its pid, if any.
	PIDVariable string
	// OffSwitch, if set, is the setting in File that stops all hooks, and OffList the one that lists commands
	// which are not to run. Dots part the names of nested settings.
	OffSwitch Setting
	OffList   string
	// ProjectFiles are where a project's folder can have those two settings, the strongest first.
	ProjectFiles []string
	// TrustStep, if set, is what the user must do before the agent runs a new hook.
	TrustStep string
	// Trust, set with TrustStep, reads what the agent has recorded of our hooks.
	Trust func(ours []HookPlace) Trust

	// StatusLine is nil unless it has one that tells of its usage windows or its context.
	StatusLine *StatusLine

	// Translate says what a payload means. An Event with no Kind means nothing.
	Translate func(payload gjson.Result, caller *Caller) Event
}

// Setting is a name in a settings file, with a value in JSON.
type Setting struct{ Name, Value string }

// HookPlace is where a hook stands in Hooks.File.
type HookPlace struct {
	Event        string
	Group, Index int
}

// Trust says whether an agent will run hooks that are installed. The zero Trust says that it will.
type Trust struct {
	Off, Missing bool // with neither, Detail says why it cannot be told
	Detail, Fix  string
}

// Caller is the agent's process that ran a hook.
type Caller struct {
	PID    int
	Args   []string
	Getenv func(string) string // the hook's environment
}

// Given reports whether the process was started with any of these words or flags.
func (c *Caller) Given(words ...string) bool {
	return slices.ContainsFunc(c.Args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(words, name)
	})
}

// Event is a hook's payload, in terms that all agents share.
type Event struct {
	Kind      EventKind
	SessionID string
	Subagent  string // the id of the subagent that it is about, if any
	Directory string
	// Detached says that the process serves many terminals, so its environment
	// names none of this session's.
	Detached bool
	// Sole says that the process shows one session at a time.
	Sole bool

	Parent string // of a Described session that is a subagent
	// Request is what Asked asks or, of ToolStarted, what an Asked with no
	// summary would. Of Answered and ToolEnded only its key counts, and an empty
	// one stands for all of that asker's.
	Request Request
	Offer   *Offer          // of Asked: set if a person sits at this agent, and we can answer for them
	Outcome session.Outcome // empty if the event cannot tell
	Unsure  bool            // see session.Observation
	Words   string          // the reply or error that ended the turn
	Running []string        // of Stopped: the subagents still at work; nil if it does not say
	// Wakes says of SubagentStopped that the agent goes on to read the result.
	Wakes bool

	// Stoppable says that this agent's hooks can end a turn, and Halt, if set, is what this one prints to do so.
	Stoppable bool
	Halt      any
	Turn      string    // an id that all events of one turn share, if the agent has any
	Attended  bool      // a person runs this agent, so its turns may end with a Followup
	Followup  *Followup // of Stopped: set if the hook can give the agent a reply
}

// Request is something that an agent asks of the user.
type Request struct {
	Key     string          `json:"key,omitempty"` // the same in the event that ends it
	Reason  session.Reason  `json:"reason,omitempty"`
	Summary string          `json:"summary,omitempty"`
	Options []string        `json:"options,omitempty"`
	Command string          `json:"command,omitempty"` // the shell command that approval would start
	Input   string          `json:"input,omitempty"`   // a digest that tells apart calls with one Key
	Action  *session.Action `json:"action,omitempty"`  // in brief
}

// EventKind is what happened.
type EventKind int

// The kinds of event.
const (
	Launched  EventKind = iota + 1 // a process took the session
	Described                      // it says only which session is whose
	Prompted
	Busy // it is at work, which may or may not be a new turn
	ToolStarted
	Asked // with the reason session.Dialog, it begins no turn
	Answered
	ToolEnded
	Refused // the turn will end as Outcome says, unless work goes on
	Stopped // the turn ended as Outcome says
	Rested  // no turn is running; one that was ended as Outcome says, unless Refused
	SubagentStarted
	SubagentStopped
	Exited
)
