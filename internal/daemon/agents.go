package daemon

import (
	"whowaits/internal/agent"
	"whowaits/internal/agent/claude"
	"whowaits/internal/agent/codex"
	"whowaits/internal/agent/gemini"
	"whowaits/internal/agent/opencode"
	"whowaits/internal/agent/qwen"
	"whowaits/internal/source/herdr"
	"whowaits/internal/source/hook"
	"whowaits/internal/source/mcpproxy"
)

// Agents returns every agent that we know, as installed in env.
func Agents(env agent.Env) []agent.Agent {
	return []agent.Agent{
		claude.New(env),
		codex.New(env),
		gemini.New(env),
		qwen.New(env),
		opencode.New(env),
	}
}

// Sources returns all that the daemon watches: the agents, Herdr and the MCP wrappers.
func Sources(env agent.Env, machineID string) []agent.Agent {
	agents := Agents(env)
	for i, a := range agents {
		if a.Hooks != nil {
			agents[i].Feeds = append(agents[i].Feeds, hook.NewFeed(env.Data, a.Name))
		}
	}
	return append(agents, herdr.New(env, machineID), mcpproxy.New(env))
}
