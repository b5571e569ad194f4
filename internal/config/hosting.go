package config

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"whowaits/internal/session/lazyregexp"
)

// Hosting are the settings of the sessions that we run ourselves.
type Hosting struct {
	// Workspaces has those of the flags, and then those of the file.
	Workspaces []Workspace
	// Agents are the user's own commands, by name. Agent names the default, if any.
	Agents map[string][]string
	Agent  string

	MaxSessions, MaxTotalSessions             int
	MaxPendingPrompts, EventRing              int
	AgentTimeout, PromptDeadline, IdleTimeout time.Duration

	RateLimit                          bool
	RatePrompts, RateWrites, RateReads int

	presets              []string // the names that need no definition
	folders, definitions []string // as the flags give them
}

// Workspace is a folder in which sessions may be hosted.
type Workspace struct {
	Path    string
	Trusted bool
}

var agentName = lazyregexp.New(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// customAgent names a default agent that was given as a command.
const customAgent = "custom"

func (h *Hosting) addFlags(f *pflag.FlagSet) {
	h.Agents = map[string][]string{}
	f.StringArrayVar(&h.folders, "workspace", nil, "trust this `DIR` for hosted sessions; repeatable, and the first is the primary")
	f.StringVar(&h.Agent, "agent", "", "host sessions with this `NAME_OR_COMMAND` by default (default: the first preset that is installed)")
	f.StringArrayVar(&h.definitions, "define-agent", nil, "let requests choose this ACP agent, as `NAME=COMMAND`; repeatable")
	wholeVar(f, &h.MaxSessions, "max-sessions", 32, "host at most `N` sessions in a workspace")
	wholeVar(f, &h.MaxTotalSessions, "max-total-sessions", 800, "host at most `N` sessions in all")
	wholeVar(f, &h.MaxPendingPrompts, "max-pending-prompts", 5, "hold at most `N` prompts in a session, the running one included")
	wholeVar(f, &h.EventRing, "event-ring", 8000, "keep the last `N` events of a session for replay")
	durationVar(f, &h.AgentTimeout, "agent-timeout", 90*time.Second, "give an agent this `TIME` to start, or to restore a session")
	durationVar(f, &h.PromptDeadline, "prompt-deadline", 0, "end a prompt this `TIME` after it was sent (default: never)")
	durationVar(f, &h.IdleTimeout, "idle-timeout", 30*time.Minute, "close a hosted session that was abandoned for this `TIME`; 0 means never")
	f.BoolVar(&h.RateLimit, "rate-limit", false, "limit each device's requests to the workspace API")
	wholeVar(f, &h.RatePrompts, "rate-limit-prompts", 10, "with --rate-limit, allow `N` prompts a minute")
	wholeVar(f, &h.RateWrites, "rate-limit-writes", 30, "with --rate-limit, allow `N` other writes a minute")
	wholeVar(f, &h.RateReads, "rate-limit-reads", 120, "with --rate-limit, allow `N` reads a minute")
}

func keepBackslashes(line string) string {
	if runtime.GOOS == "windows" {
		return strings.ReplaceAll(line, `\`, `\\`)
	}
	return line
}

// define adds an agent. A child runs in its workspace, where a relative path would name
// another program, so program makes the first word absolute.
func (h *Hosting) define(name, line string, program func(string) (string, error)) error {
	words, err := shellquote.Split(line)
	switch {
	case !agentName.MatchString(name):
		return fmt.Errorf("%q cannot name an agent; use letters, digits, dots and dashes", name)
	case err != nil || len(words) == 0 || words[0] == "":
		return fmt.Errorf("the agent %s has no command, or an open quote in it", name)
	}
	words[0], err = program(words[0])
	if err != nil {
		return fmt.Errorf("the agent %s runs %w", name, err)
	}
	h.Agents[name] = words
	return nil
}

// settle adds the flags to what the file gave, and checks it all. programOf gives what
// define needs for the commands of a setting.
func (h *Hosting) settle(programOf func(name string) func(string) (string, error)) error {
	var flagged []Workspace
	for _, folder := range h.folders {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return invalid("workspace", "the workspace %s is not a folder; give --workspace one that exists", folder)
		}
		flagged = append(flagged, Workspace{folder, true})
	}
	h.Workspaces, h.folders = append(flagged, h.Workspaces...), nil

	for _, definition := range h.definitions {
		name, line, _ := strings.Cut(definition, "=")
		if err := h.define(name, keepBackslashes(line), programOf("define-agent")); err != nil {
			return invalid("define-agent", "%w; write --define-agent NAME=COMMAND", err)
		}
	}
	if h.Agent != "" && h.Agents[h.Agent] == nil && !slices.Contains(h.presets, h.Agent) {
		if err := h.define(customAgent, keepBackslashes(h.Agent), programOf("agent")); err != nil {
			return invalid("agent", "%w; give --agent a name or a command", err)
		}
		h.Agent = customAgent
	}
	return h.checkLimits()
}

func (h *Hosting) checkLimits() error {
	const most = 1_000_000
	for name, n := range map[string]int{
		"max_sessions": h.MaxSessions, "max_total_sessions": h.MaxTotalSessions, "max_pending_prompts": h.MaxPendingPrompts,
		"event_ring": h.EventRing, "rate_limit_prompts": h.RatePrompts, "rate_limit_writes": h.RateWrites, "rate_limit_reads": h.RateReads,
	} {
		if n < 1 || n > most {
			return invalid(nameOf(name), "%s is %d; set it to between 1 and %d", name, n, most)
		}
	}
	switch {
	case h.AgentTimeout <= 0:
		return invalid("agent-timeout", "agent_timeout is %v; set it above 0", h.AgentTimeout)
	case h.PromptDeadline < 0:
		return invalid("prompt-deadline", "prompt_deadline is %v; set it to 0 or more", h.PromptDeadline)
	case h.IdleTimeout < 0:
		return invalid("idle-timeout", "idle_timeout is %v; set it to 0 or more", h.IdleTimeout)
	}
	return nil
}
