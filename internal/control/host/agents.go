package host

import (
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"whowaits/internal/session"
)

// Agent is one that a request may name.
type Agent struct {
	Name, Label string
	Installed   bool
	Install     string // the command that installs it, if we know one
	Default     bool
}

// recipe is an agent with its command.
type recipe struct {
	Agent
	command []string
}

var presets = []recipe{
	{Agent{Name: "claude", Label: "Claude Code", Install: "npm install -g @agentclientprotocol/claude-agent-acp"}, []string{"claude-agent-acp"}},
	{Agent{Name: "codex", Label: "Codex", Install: "npm install -g @agentclientprotocol/codex-acp"}, []string{"codex-acp"}},
	{Agent{Name: "gemini", Label: "Gemini CLI", Install: "npm install -g @google/gemini-cli"}, []string{"gemini", "--acp"}},
	{Agent{Name: "qwen", Label: "Qwen Code", Install: "npm install -g @qwen-code/qwen-code"}, []string{"qwen", "--acp"}},
	{Agent{Name: "opencode", Label: "OpenCode", Install: "npm install -g opencode-ai"}, []string{"opencode", "acp"}},
}

// Choices returns the agents that a request may name: the presets, then the user's own.
func (h *Host) Choices() (all []Agent) {
	for _, r := range h.recipes() {
		all = append(all, r.Agent)
	}
	return all
}

func (h *Host) recipes() []recipe {
	all := slices.Clone(presets)
	for _, name := range slices.Sorted(maps.Keys(h.Agents)) {
		if i := slices.IndexFunc(all, func(a recipe) bool { return a.Name == name }); i >= 0 {
			all[i].command, all[i].Install = h.Agents[name], ""
		} else {
			all = append(all, recipe{Agent{Name: name, Label: name}, h.Agents[name]})
		}
	}
	chosen := h.Default
	for i := range all {
		a := &all[i]
		if path := h.lookPath(a.command[0]); path != "" {
			a.Installed, a.command = true, slices.Concat([]string{path}, a.command[1:])
		}
		if chosen == "" && a.Installed {
			chosen = a.Name
		}
		a.Default = a.Name == chosen
	}
	return all
}

// choose returns the agent of a name, or the default for "", if it can be started.
func (h *Host) choose(name string) (recipe, error) {
	all := h.recipes()
	i := slices.IndexFunc(all, func(a recipe) bool { return a.Name == name || name == "" && a.Default })
	switch {
	case i < 0 && name == "":
		return recipe{}, notInstalled("no agent that speaks ACP is installed; install one, such as with: %s", presets[0].Install)
	case i < 0:
		names := make([]string, len(all))
		for i, a := range all {
			names[i] = a.Name
		}
		return recipe{}, session.Refuse(session.Invalid, "unknown_agent", "no agent is named %q; choose one of %s, or add one with --define-agent",
			session.Cut(name, session.TitleLength), strings.Join(names, ", "))
	case all[i].Installed:
		return all[i], nil
	case all[i].Install == "":
		return recipe{}, notInstalled("the agent %s needs %s, which was not found", all[i].Name, all[i].command[0])
	default:
		return recipe{}, notInstalled("%s needs %s, which is not on the daemon's PATH; install it with: %s", all[i].Label, all[i].command[0], all[i].Install).
			With("install", all[i].Install)
	}
}

func notInstalled(format string, args ...any) *session.Refusal {
	return session.Refuse(session.Invalid, "agent_not_installed", format, args...)
}

// lookPath finds a program on the PATH that children get, or returns "". Relative
// entries are skipped, since they would let a workspace supply the agent.
func (h *Host) lookPath(program string) string {
	candidates := []string{program}
	for _, entry := range h.Environ {
		name, value, _ := strings.Cut(entry, "=")
		if filepath.Base(program) == program && (name == "PATH" || runtime.GOOS == "windows" && strings.EqualFold(name, "PATH")) {
			for _, dir := range filepath.SplitList(value) {
				candidates = append(candidates, filepath.Join(dir, program))
			}
		}
	}
	for _, candidate := range candidates {
		if !filepath.IsAbs(candidate) {
			continue
		}
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	return ""
}
