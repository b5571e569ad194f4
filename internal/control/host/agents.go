package host

import (
	"maps"
	"os"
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
	Program     string // its path if it is installed, and else the name that was looked for
	Unusable    string // if it is not installed, a file of that name that cannot be run, if there is one
	SignIn      string // how a user does that
	Trial       Trial
	// Offers are the models and modes of the last session that it opened since we started, if any.
	Offers session.Settings

	acp     agent.ACP
	environ []string
}

// Choices returns Agents, with what their use has shown.
func (h *Host) Choices() []Agent {
	all := h.Agents()
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, a := range all {
		all[i].Offers, all[i].Trial = h.offers[a.Name], h.trials[a.Name]
	}
	return all
}

// Agents returns those that a request may name: the presets, then the user's own.
func (o *Options) Agents() (all []Agent) {
	for _, a := range o.Presets {
		all = append(all, Agent{Name: a.Name, Label: a.Label, Install: a.ACP.Install, acp: a.ACP})
	}
	for _, name := range slices.Sorted(maps.Keys(o.Settings.Agents)) {
		if i := slices.IndexFunc(all, func(a Agent) bool { return a.Name == name }); i >= 0 {
			all[i].acp.Command, all[i].Install = o.Settings.Agents[name], ""
		} else {
			all = append(all, Agent{Name: name, Label: name, acp: agent.ACP{Command: o.Settings.Agents[name]}})
		}
	}
	chosen := o.Settings.Agent
	for i := range all {
		a := &all[i]
		a.Program, a.SignIn, a.environ = a.acp.Command[0], signIn(a.acp.SignIn), o.Environ
		if path := a.LookPath(a.Program); path != "" {
			a.Installed, a.Program, a.acp.Command = true, path, slices.Concat([]string{path}, a.acp.Command[1:])
		} else if i := slices.IndexFunc(agent.ProgramPlaces(a.environ, a.Program), exists); i >= 0 {
			a.Unusable = agent.ProgramPlaces(a.environ, a.Program)[i]
		}
		if chosen == "" && a.Installed {
			chosen = a.Name
		}
		a.Default = a.Name == chosen
	}
	return all
}

// CanStart returns why the agent of a name, or the default for "", cannot be started, or nil.
func (h *Host) CanStart(name string) error {
	_, err := h.choose(name)
	return err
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

// LookPath finds a program on the PATH that a gets, or returns "".
func (a *Agent) LookPath(program string) string { return agent.LookPath(a.environ, program) }

func exists(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.IsDir()
}
