package setup

import (
	"strings"

	"github.com/tailscale/hujson"

	"whowaits/internal/agent"
)

// obstacle returns what in the user's own settings keeps installed hooks from
// running, or the zero Finding. A project's or an administrator's settings can
// do that too, and are not read.
func (s settings) obstacle() Finding {
	off := func(setting string) Finding {
		return Finding{SwitchedOff, "installed, but switched off by " + setting + " in " + s.agent.Hooks.File, "take that setting out"}
	}
	hooks := s.agent.Hooks
	if hooks.OffSwitch.Name != "" && stringOf(s.nested(hooks.OffSwitch.Name)) == hooks.OffSwitch.Value {
		return off(hooks.OffSwitch.Name)
	}
	for _, disabled := range items(s.nested(hooks.OffList)) {
		if isOurCommand(stringOf(disabled.value), s.agent) {
			return off(hooks.OffList)
		}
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

// nested returns the setting at a path with dots, or nil.
func (s settings) nested(path string) *hujson.Value {
	value := &s.root
	for name := range strings.SplitSeq(path, ".") {
		value = member(value, name)
	}
	return value
}
