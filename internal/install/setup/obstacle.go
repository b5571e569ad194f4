package setup

import "whowaits/internal/agent"

// obstacle returns what in the user's own settings keeps installed hooks from
// running, or the zero Finding. A project's or an administrator's settings can
// do that too, and are not read.
func (s settings) obstacle() Finding {
	off := func(setting string) Finding {
		return Finding{SwitchedOff, "installed, but switched off by " + setting + " in " + s.agent.Hooks.File, "take that setting out"}
	}
	if stringOf(member(&s.root, "disableAllHooks")) == "true" {
		return off("disableAllHooks")
	}
	config := member(&s.root, "hooksConfig")
	if stringOf(member(config, "enabled")) == "false" {
		return off("hooksConfig.enabled")
	}
	for _, disabled := range items(member(config, "disabled")) {
		if isOurCommand(stringOf(disabled.value), s.agent) {
			return off("hooksConfig.disabled")
		}
	}
	if s.agent.Hooks.Trust == nil {
		return Finding{}
	}
	var needed []agent.HookPlace
	for _, p := range s.ours() {
		if p.needed {
			needed = append(needed, agent.HookPlace{Event: p.event, Group: p.group, Index: p.index})
		}
	}
	switch trust := s.agent.Hooks.Trust(needed); {
	case trust.Off:
		return Finding{SwitchedOff, trust.Detail, trust.Fix}
	case trust.Missing:
		return Finding{Untrusted, trust.Detail, s.agent.Hooks.TrustStep}
	default:
		return Finding{Installed, trust.Detail, ""}
	}
}
