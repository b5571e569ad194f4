package daemon

import (
	"whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/source/herdr"
	"whowaits/internal/source/hook"
	"whowaits/internal/source/mcpproxy"
)

// Sources returns all that the daemon watches: the agents, Herdr and the MCP wrappers.
func Sources(env agent.Env, machineID string) []agent.Agent {
	agents := all.Agents(env)
	for i, a := range agents {
		if a.Hooks != nil {
			agents[i].Feeds = append(agents[i].Feeds, hook.NewFeed(env.Data, a.Name).WithoutDormant(a.Hooks))
		}
	}
	return append(agents, herdr.New(env, machineID, agents), mcpproxy.New(env))
}
