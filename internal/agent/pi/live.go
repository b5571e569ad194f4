package pi

import "whowaits/internal/agent"

// withLive adds to a, which has its Home, how Pi's running sessions are followed, steered, begun and resumed.
func withLive(a agent.Agent) agent.Agent {
	a.Hooks, a.Keyboard, a.Launch = hooks(a.Home), keyboard, launch
	a.Resume = func(id string) []string { return []string{"--session", id} }
	a.MCP = agent.MCP{Add: "pi mcp add whowaits -- whowaits mcp", Client: Name}
	return a
}
