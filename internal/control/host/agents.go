package host

import (
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// Agent is one that a request may name.
type Agent struct {
	Name, Label string
	Installed   bool
	Install     string // the command that installs it, if we know one
	Default     bool
	// Offers are the models and modes of the last session that it opened since we started, if any.
	Offers session.Settings

	acp agent.ACP
}

// Choices returns the agents that a request may name: the presets, then the user's own.
func (h *Host) Choices() (all []Agent) {
	for _, a := range h.Presets {
		all = append(all, Agent{Name: a.Name, Label: a.Label, Install: a.ACP.Install, acp: a.ACP})
	}
	for _, name := range slices.Sorted(maps.Keys(h.Settings.Agents)) {
		if i := slices.IndexFunc(all, func(a Agent) bool { return a.Name == name }); i >= 0 {
			all[i].acp.Command, all[i].Install = h.Settings.Agents[name], ""
		} else {
			all = append(all, Agent{Name: name, Label: name, acp: agent.ACP{Command: h.Settings.Agents[name]}})
		}
	}
	chosen := h.Settings.Agent
	for i := range all {
		a := &all[i]
		if path := h.lookPath(a.acp.Command[0]); path != "" {
			a.Installed, a.acp.Command = true, slices.Concat([]string{path}, a.acp.Command[1:])
		}
		if chosen == "" && a.Installed {
			chosen = a.Name
		}
		a.Default = a.Name == chosen
		h.mu.Lock()
		a.Offers = h.offers[a.Name]
		h.mu.Unlock()
	}
	return all
}

// choose returns the agent of a name, or the default for "", if it can be started.
func (h *Host) choose(name string) (Agent, error) {
	all := h.Choices()
	i := slices.IndexFunc(all, func(a Agent) bool { return a.Name == name || name == "" && a.Default })
	switch {
	case i < 0 && name == "" && len(h.Presets) > 0:
		return Agent{}, notInstalled("no agent that speaks ACP is installed; install one, such as with: %s", h.Presets[0].ACP.Install)
	case i < 0:
		names := make([]string, len(all))
		for i, a := range all {
			names[i] = a.Name
		}
		return Agent{}, session.Refuse(session.Invalid, "unknown_agent", "no agent is named %q; choose one of %s, or add one with --define-agent",
			session.Cut(name, session.TitleLength), strings.Join(names, ", "))
	case all[i].Installed:
		return all[i], nil
	case all[i].Install == "":
		return Agent{}, notInstalled("the agent %s needs %s, which was not found", all[i].Name, all[i].acp.Command[0])
	default:
		return Agent{}, notInstalled("%s needs %s, which is not on the daemon's PATH; install it with: %s", all[i].Label, all[i].acp.Command[0], all[i].Install).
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
