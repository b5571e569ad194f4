// Package all lists the agents. Nothing else imports an agent's package.
package all

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/claude"
	"whowaits/internal/agent/cline"
	"whowaits/internal/agent/codex"
	"whowaits/internal/agent/copilot"
	"whowaits/internal/agent/gemini"
	"whowaits/internal/agent/opencode"
	"whowaits/internal/agent/pi"
	"whowaits/internal/agent/qwen"
)

// List has every agent, in the order in which users see them.
var List = []func(agent.Env) agent.Agent{
	claude.New,
	codex.New,
	gemini.New,
	qwen.New,
	opencode.New,
	copilot.New,
	pi.New,
	cline.New,
}

// Agents returns every agent, as installed in env: first in its own folder, and then in each further one.
func Agents(env agent.Env) (agents agent.Set) {
	for _, describe := range List {
		own := describe(env)
		agents = append(agents, own)
		for _, entry := range env.Further {
			if folder, ok := strings.CutPrefix(entry, own.Name+"="); ok {
				agents = agents.Add(agent.Further(describe, env, folder))
			}
		}
	}
	return agents
}

// Known returns every agent, for a caller that needs none of their files.
func Known() agent.Set { return slices.Clone(known()) }

var known = sync.OnceValue(func() agent.Set {
	return Agents(agent.Env{Getenv: func(string) string { return "" }, NoLogs: true})
})

// Extension returns what an ACP message holds of an extension, in the form of any
// agent: a user may run one under a name of their own.
func Extension(message gjson.Result, e agent.Extension) (found gjson.Result) {
	for _, a := range known() {
		if path := a.ACP.Extensions[e]; path != "" && !found.Exists() {
			found = message.Get(path)
		}
	}
	return found
}

// SessionMeta returns what any agent wants in the _meta of a request that opens a session.
// Every agent is sent all of it, since the user's own command may start any.
func SessionMeta() map[string]any {
	meta := map[string]any{}
	for _, a := range known() {
		maps.Copy(meta, a.ACP.SessionMeta)
	}
	return meta
}
