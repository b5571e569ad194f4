package setup

import (
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"whowaits/internal/agent"
)

// obstacle returns what in the user's own settings keeps installed hooks from
// running, or the zero Finding. An administrator's settings can do that too,
// and are not read.
func (s settings) obstacle() Finding {
	hooks := s.agent.Hooks
	if setting := s.offBy(); setting != "" {
		return Finding{SwitchedOff, "installed, but switched off by " + setting + " in " + hooks.File, "take that setting out"}
	}
	if hooks.Trust == nil {
		return Finding{}
	}
	var needed []agent.HookPlace
	for _, p := range s.ours() {
		if p.needed {
			needed = append(needed, agent.HookPlace{Event: p.event, Group: p.group, Index: p.index})
		}
	}
	switch trust := hooks.Trust(needed); {
	case trust.Off:
		return Finding{SwitchedOff, trust.Detail, trust.Fix}
	case trust.Missing:
		return Finding{Untrusted, trust.Detail, hooks.TrustStep}
	default:
		return Finding{Installed, trust.Detail, ""}
	}
}

// offBy returns the name of the setting that switches our hooks off, or "".
func (s settings) offBy() string {
	hooks := s.agent.Hooks
	if hooks.OffSwitch.Name != "" && stringOf(s.nested(hooks.OffSwitch.Name)) == hooks.OffSwitch.Value {
		return hooks.OffSwitch.Name
	}
	for _, disabled := range items(s.nested(hooks.OffList)) {
		if isOurCommand(stringOf(disabled.value), s.agent) {
			return hooks.OffList
		}
	}
	return ""
}

// InspectProject returns what keeps a's hooks from running in a folder, or the zero Finding.
func InspectProject(a agent.Agent, folder string) Finding {
	for _, name := range a.Hooks.ProjectFiles {
		path := filepath.Join(folder, name)
		text, _ := agent.ReadFile(path, agent.MaxStateFile) // most projects have none
		s, err := parseSettings(string(text), a)
		if err != nil {
			continue
		}
		if setting := s.offBy(); setting != "" {
			return Finding{SwitchedOff, "installed, but switched off for a project by " + setting + " in " + path, "take that setting out"}
		}
		if s.nested(a.Hooks.OffSwitch.Name) != nil {
			break // it overrules the weaker files
		}
	}
	return Finding{}
}

// nested returns the setting at a path with dots, or nil.
func (s settings) nested(path string) *hujson.Value {
	value := &s.root
	for name := range strings.SplitSeq(path, ".") {
		value = member(value, name)
	}
	return value
}
