package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"whowaits/internal/agent"
)

// readTrust looks for Codex's record of each hook. It cannot check the hash
// in a record, so a hook that changed after it was trusted passes.
func readTrust(home string, ours []agent.HookPlace) agent.Trust {
	type record struct {
		Hash    string `toml:"trusted_hash"`
		Enabled *bool
	}
	var config struct {
		Features struct{ Hooks *bool }
		Hooks    struct{ State map[string]record }
	}
	path := filepath.Join(home, "config.toml")
	text, err := agent.ReadFile(path, agent.MaxStateFile)
	if err == nil {
		err = toml.Unmarshal(text, &config)
	}
	if err != nil && !os.IsNotExist(err) {
		return agent.Trust{Detail: fmt.Sprintf("installed; cannot tell whether they are trusted: %s: %v", path, err)}
	}
	if on := config.Features.Hooks; on != nil && !*on {
		return agent.Trust{Off: true, Detail: "installed, but switched off by features.hooks in " + path, Fix: "take that setting out"}
	}

	// A key is FILE:event:group:index, with the event in snake case.
	records := map[string]record{}
	ourFile, _ := os.Stat(hooksFile(home))
	for key, r := range config.Hooks.State {
		parts := strings.Split(key, ":")
		cut := max(len(parts)-3, 0)
		if named, err := os.Stat(strings.Join(parts[:cut], ":")); err == nil && os.SameFile(named, ourFile) {
			records[strings.ToLower(strings.ReplaceAll(strings.Join(parts[cut:], ":"), "_", ""))] = r
		}
	}
	untrusted := 0
	for _, p := range ours {
		switch r := records[fmt.Sprintf("%s:%d:%d", strings.ToLower(p.Event), p.Group, p.Index)]; {
		case r.Enabled != nil && !*r.Enabled:
			return agent.Trust{Off: true, Detail: "installed, but " + p.Event + " is switched off in " + path, Fix: "take out its enabled = false"}
		case r.Hash == "":
			untrusted++
		}
	}
	if untrusted > 0 {
		return agent.Trust{Missing: true, Detail: fmt.Sprintf("installed, but %s records no trust for %d of our %d hooks", path, untrusted, len(ours))}
	}
	return agent.Trust{}
}
