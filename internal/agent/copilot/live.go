package copilot

import (
	"github.com/google/uuid"

	"whowaits/internal/agent"
)

const install = "npm install -g @github/copilot"

// withLive adds to a how its running sessions are watched, steered, started and resumed.
//
// It gets no hooks. Its files tell all that they would, and the one hook that could answer an ask also
// runs for calls that are allowed already, and hides the terminal's own prompt while it waits.
func withLive(a agent.Agent) agent.Agent {
	a.Feeds = []agent.Feed{newStatusFeed(a.Home)}
	a.Keyboard = newKeyboard()
	a.Resume = agent.ResumeFlag("--resume")
	a.Launch = agent.Launch{
		Install: install, NewID: uuid.NewString, Args: launchArgs,
		Modes: []agent.LaunchMode{
			{ID: "interactive", Label: "Ask before edits and commands"},
			{ID: "plan", Label: "Plan first"},
			{ID: fullAccess, Label: "Full access: never ask"},
		},
	}
	a.ACP = agent.ACP{Command: []string{Name, "--acp"}, Install: install, SignIn: `run "copilot login"`}
	a.MCP = agent.MCP{
		Add: "copilot mcp add whowaits -- whowaits mcp", Client: "copilot-cli", Variable: "COPILOT_AGENT_SESSION_ID",
	}
	return a
}

// fullAccess is a flag of its own, and no value of --mode.
const fullAccess = "allow-all"

func launchArgs(o agent.Opening) (args []string) {
	if o.Mode == fullAccess {
		args, o.Mode = []string{"--" + fullAccess}, ""
	}
	return append(args, agent.Flags("--session-id", o.ID, "--model", o.Model, "--mode", o.Mode)...)
}
