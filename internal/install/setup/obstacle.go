package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"whowaits/internal/agent"
)

// TrustStep is what the user must do before an agent that NeedsTrust runs our hooks.
const TrustStep = `start "codex" in a terminal and, at "Hooks need review", trust them`

// NeedsTrust reports whether a skips a hook until its user has reviewed it.
func NeedsTrust(a agent.Agent) bool { return a.Name == "codex" }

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
	if NeedsTrust(s.agent) {
		return s.trustObstacle()
	}
	return Finding{}
}

// trustObstacle looks for Codex's record of each hook. It cannot check the hash
// in a record, so a hook that changed after it was trusted passes.
func (s settings) trustObstacle() Finding {
	type record struct {
		Hash    string `toml:"trusted_hash"`
		Enabled *bool
	}
	var config struct {
		Features struct{ Hooks *bool }
		Hooks    struct{ State map[string]record }
	}
	path := filepath.Join(s.agent.Home, "config.toml")
	text, err := agent.ReadFile(path, agent.MaxStateFile)
	if err == nil {
		err = toml.Unmarshal(text, &config)
	}
	if err != nil && !os.IsNotExist(err) {
		return Finding{State: Installed, Detail: fmt.Sprintf("installed; cannot tell whether they are trusted: %s: %v", path, err)}
	}
	if on := config.Features.Hooks; on != nil && !*on {
		return Finding{SwitchedOff, "installed, but switched off by features.hooks in " + path, "take that setting out"}
	}

	// A key is FILE:event:group:index, with the event in snake case.
	records := map[string]record{}
	ourFile, _ := os.Stat(s.agent.Hooks.File)
	for key, r := range config.Hooks.State {
		parts := strings.Split(key, ":")
		cut := max(len(parts)-3, 0)
		if named, err := os.Stat(strings.Join(parts[:cut], ":")); err == nil && os.SameFile(named, ourFile) {
			records[strings.ToLower(strings.ReplaceAll(strings.Join(parts[cut:], ":"), "_", ""))] = r
		}
	}
	untrusted := 0
	for _, p := range s.ours() {
		switch r := records[fmt.Sprintf("%s:%d:%d", strings.ToLower(p.event), p.group, p.index)]; {
		case !p.needed:
		case r.Enabled != nil && !*r.Enabled:
			return Finding{SwitchedOff, "installed, but " + p.event + " is switched off in " + path, "take out its enabled = false"}
		case r.Hash == "":
			untrusted++
		}
	}
	if untrusted > 0 {
		return Finding{Untrusted, fmt.Sprintf("installed, but %s records no trust for %d of our %d hooks", path, untrusted, len(s.agent.Hooks.Events)), TrustStep}
	}
	return Finding{}
}
