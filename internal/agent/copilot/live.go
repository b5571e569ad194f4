package copilot

import "whowaits/internal/agent"

// withLive adds to a how its running sessions are watched, steered, started and resumed.
func withLive(a agent.Agent) agent.Agent {
	a.Resume = agent.ResumeFlag("--resume")
	return a
}
