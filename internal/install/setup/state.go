package setup

import (
	"os/exec"

	"github.com/kballard/go-shellquote"

	"whowaits/internal/agent"
)

// State is how far an agent's hooks are from working, going by its files.
type State string

// The states.
const (
	NotInstalled State = "not_installed"
	Installed    State = "installed"
	Outdated     State = "outdated"
	SwitchedOff  State = "switched_off"
	Untrusted    State = "untrusted"
	Unreadable   State = "unreadable"
)

// Finding is a State with its cause and remedy, in words.
type Finding struct {
	State       State
	Detail, Fix string
}

// Inspect reads the state of a's hooks, and changes nothing.
func Inspect(a agent.Agent, data string) Finding {
	run := `run "whowaits setup ` + shellquote.Join(a.Key()) + `"`
	change, err := Install(a, data)
	if err != nil {
		return Finding{Unreadable, err.Error(), "correct that file, then " + run}
	}
	present := change.before.exists
	var s settings
	if a.Hooks.Plugin == nil {
		s, _ = parseSettings(change.before.text, a) // Install has parsed it
		present = len(s.ours()) > 0
	}
	if !present {
		return Finding{NotInstalled, "not installed in " + change.Path, run}
	}
	if !change.Empty() {
		return Finding{Outdated, "installed in " + change.Path + ", but incomplete, or for another version or data folder", run}
	}
	if _, err := exec.LookPath(Program(data)); err != nil {
		return Finding{Outdated, "installed, but " + Program(data) + " is missing or cannot be run", run}
	}
	if a.Hooks.Plugin == nil {
		if finding := s.obstacle(); finding.Detail != "" {
			return finding
		}
	}
	found := Finding{State: Installed, Detail: "installed in " + change.Path}
	switch {
	case MayHidePrompt(a, data):
		found.Detail += "; they take answers, and hide the terminal's prompt (undo with setup --hide-prompt=false)"
	case a.Hooks.HidesPrompt:
		found.Detail += "; they take no answers (see setup --hide-prompt)"
	}
	return found
}
