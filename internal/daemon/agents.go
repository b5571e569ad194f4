package daemon

import (
	"whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/live"
	"whowaits/internal/source/herdr"
	"whowaits/internal/source/hook"
	"whowaits/internal/source/mcpproxy"
	"whowaits/internal/source/report"
)

// Sources returns all that the daemon watches: the agents, Herdr, the MCP wrappers and the reports.
func Sources(env agent.Env, machineID string) []agent.Agent {
	agents := all.Agents(env)
	for i, a := range agents {
		if a.Hooks == nil || a.Folder != "" { // the hooks of all its folders record in one place
			continue
		}
		feed := hook.NewFeed(env.Data, a.Name).WithSpare(hook.Spare(env.Home, env.Data))
		for _, same := range agents {
			if same.Name == a.Name && same.Hooks != nil {
				feed = feed.WithoutDormant(same.Hooks)
			}
		}
		if a.Hooks.Plugin != nil {
			agents[i].Feeds = append(agents[i].Feeds, feed.WithOrders())
		} else {
			agents[i].Feeds = append(agents[i].Feeds, feed)
		}
	}
	return append(agents, herdr.New(env, machineID, agents), mcpproxy.New(env), report.New(env))
}

// steering tells the hub how each agent can be acted on.
func steering(agents agent.Set) map[string]live.Steering {
	all := map[string]live.Steering{}
	for _, a := range agents {
		s := live.Steering{Typeable: a.Keyboard != nil}
		if h := a.Hooks; h != nil {
			s.Plugin, s.HidesPrompt = h.Plugin != nil, h.HidesPrompt
			s.HookAnswers, s.HookWaits, s.HookStops = h.AskTimeout != 0 || s.Plugin && !h.OnlyShowsAsks, h.AwaitsReplies, h.AwaitsReplies || s.Plugin
		}
		all[a.Name] = s
	}
	return all
}
