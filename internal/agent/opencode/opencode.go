// Package opencode reads the transcripts of OpenCode 1 and 2 and our plugin's events, and
// follows and answers the sessions in version 2's service.
package opencode

import (
	"path/filepath"

	"whowaits/internal/agent"
)

// Name is the client name of OpenCode's sessions.
const Name = "opencode"

// New describes the OpenCode of env.
func New(env agent.Env) agent.Agent {
	home := filepath.Join(env.Dir("XDG_CONFIG_HOME", ".config"), "opencode")
	return agent.Agent{
		Name: Name, Label: "OpenCode", Home: home, Databases: databases(env), Hooks: hooks(home), Resume: agent.ResumeFlag("--session"),
		Mark:   agent.Mark{Path: "M3 2.5h5L13.5 8 8 13.5H3L8.5 8z", Color: "#cf5591"},
		Launch: launch, ParserVersion: 5, Call: call, Keyboard: keyboard, Feeds: []agent.Feed{newServiceFeed(env)},

		Variables: []string{"XDG_DATA_HOME", "OPENCODE_DB"},
		ACP:       asChild,
		MCP:       agent.MCP{Add: "opencode mcp add whowaits -- whowaits mcp", Client: Name, Meta: `ai\.opencode/sessionID`, MetaOptional: true},
	}
}
