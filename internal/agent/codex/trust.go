package codex

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session/lazyregexp"
)

// features are the switches of a config.toml.
type features struct{ Hooks *bool }

func (f features) hooksOff() bool { return f.Hooks != nil && !*f.Hooks }

func readConfig(path string, into any) error {
	text, err := agent.ReadFile(path, agent.MaxStateFile)
	if err != nil {
		return err
	}
	return toml.Unmarshal(text, into)
}

// readTrust looks for Codex's record of each hook, and for settings that switch hooks off.
func readTrust(home string, ours []agent.HookPlace) agent.Trust {
	type record struct {
		Hash    string `toml:"trusted_hash"`
		Enabled *bool
	}
	var config struct {
		Features features
		Projects map[string]project
		Hooks    struct{ State map[string]record }
	}
	path := filepath.Join(home, "config.toml")
	if err := readConfig(path, &config); err != nil && !os.IsNotExist(err) {
		return agent.Trust{Detail: fmt.Sprintf("installed; cannot tell whether they are trusted: %s: %v", path, err)}
	}
	if config.Features.hooksOff() {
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
	text, _ := agent.ReadFile(hooksFile(home), agent.MaxStateFile) // ours were found in it
	untrusted, changed := 0, 0
	for _, p := range ours {
		switch r := records[fmt.Sprintf("%s:%d:%d", strings.ToLower(p.Event), p.Group, p.Index)]; {
		case r.Enabled != nil && !*r.Enabled:
			return agent.Trust{Off: true, Detail: "installed, but " + p.Event + " is switched off in " + path, Fix: "take out its enabled = false"}
		case r.Hash == "":
			untrusted++
		case r.Hash != hashOf(text, p):
			changed++
		}
	}
	if untrusted > 0 {
		return agent.Trust{Missing: true, Detail: fmt.Sprintf("installed, but %s records no trust for %d of our %d hooks", path, untrusted, len(ours))}
	}
	if changed > 0 {
		return agent.Trust{Missing: true, Detail: fmt.Sprintf("installed, but %d of our %d hooks have changed since they were trusted", changed, len(ours))}
	}
	if off := projectsWithoutHooks(config.Projects); len(off) > 0 {
		return agent.Trust{Off: true, Detail: "installed, but switched off for a project by features.hooks in " + strings.Join(off, " and "), Fix: "take that setting out"}
	}
	return agent.Trust{}
}

var wordStart = lazyregexp.New(`\B[A-Z]`)

// hashOf returns the hash under which Codex would trust a hook as it now stands in file.
func hashOf(file []byte, p agent.HookPlace) string {
	group := gjson.GetBytes(file, fmt.Sprintf("hooks.%s.%d", p.Event, p.Group))
	hook := object{"async": false}
	for _, field := range []string{"type", "command", "timeout", "async", "statusMessage"} {
		if value := group.Get(fmt.Sprintf("hooks.%d.%s", p.Index, field)).Value(); value != nil {
			hook[field] = value
		}
	}
	form := object{"event_name": strings.ToLower(wordStart.ReplaceAllString(p.Event, "_$0")), "hooks": []object{hook}}
	ignoresMatcher := slices.Contains([]string{"UserPromptSubmit", "Stop", "Interrupt"}, p.Event)
	if matcher := group.Get("matcher").Value(); matcher != nil && !ignoresMatcher {
		form["matcher"] = matcher
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(encode(form))))
}

type project struct {
	Trust string `toml:"trust_level"`
}

// projectsWithoutHooks returns the settings files that switch hooks off. Codex reads only those of trusted projects.
func projectsWithoutHooks(projects map[string]project) (files []string) {
	for _, folder := range slices.Sorted(maps.Keys(projects)) {
		var config struct{ Features features }
		path := filepath.Join(folder, ".codex", "config.toml")
		if projects[folder].Trust == "trusted" && readConfig(path, &config) == nil && config.Features.hooksOff() {
			files = append(files, path)
		}
	}
	return files
}
