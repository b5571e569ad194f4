package takeout

import (
	"slices"

	"whowaits/internal/agent"
	"whowaits/internal/history/ingest"
)

// homeOf returns the agent with this name, in the folder that a transcript came from. If
// that folder is no longer read, it is the agent in its own.
func (o *Takeout) homeOf(name string, t *ingest.Transcript) *agent.Agent {
	i := slices.IndexFunc(o.Agents, func(a agent.Agent) bool { return a.Name == name && t != nil && t.CameFrom(&a) })
	if i < 0 {
		i = slices.IndexFunc(o.Agents, func(a agent.Agent) bool { return a.Name == name })
	}
	if i < 0 {
		return &agent.Agent{Label: "its agent"}
	}
	return &o.Agents[i]
}
