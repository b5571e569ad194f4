// Package qwen reads Qwen Code's transcripts and hooks.
package qwen

import (
	"path/filepath"

	"whowaits/internal/agent"
)

// Name is the client name of Qwen Code's sessions.
const Name = "qwen"

// New describes the Qwen Code of env.
func New(env agent.Env) agent.Agent {
	home := env.Dir("QWEN_HOME", ".qwen")
	return agent.Agent{
		Name: Name, ParserVersion: 5, Call: callOf, Label: "Qwen Code", Home: home, Logs: logs(env, home), Hooks: hooks(home), Resume: agent.ResumeFlag("--resume"),
		Mark:  agent.Mark{Path: "M6 2h4v4h4v4h-4v4H6v-4H2V6h4z", Color: "#9a63e0"},
		Feeds: []agent.Feed{newStatusFeed(filepath.Join(home, "sessions"))},

		Keyboard: keyboard, Worktrees: ".qwen/worktrees", Launch: launch,
		Variables: []string{"QWEN_HOME", "QWEN_RUNTIME_DIR"},
		ACP:       asChild,
		MCP: agent.MCP{
			Add: "qwen mcp add --scope user whowaits whowaits mcp", Client: "qwen-cli-mcp-client", PerServer: true,
			PIDFiles: true, Variable: "QWEN_CODE_SESSION_ID",
		},
	}
}
