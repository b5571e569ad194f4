// Package claude reads Claude Code's transcripts and status files.
package claude

import (
	"path"
	"path/filepath"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// Name is the client name of Claude Code's sessions.
const Name = "claude"

const subagentPrefix = "agent-"

var dialogs = []agent.Dialog{{
	Kind: session.Permission, Top: `^─{20,}$`, Ruled: true, Footer: `^ Esc to cancel · Tab to amend`,
	Heading: `^\s*(Tip: |Do you want to proceed\?$)`,
}, {
	Kind: session.Question, Top: `^─{20,}$`, Ruled: true, Footer: `^Enter to select · ↑/↓ to navigate · Esc to cancel$`,
	Heading: `^ ☐ ([^☐☒]+)$`, TextOption: "Type something.",
}}

// New describes the Claude Code of env.
func New(env agent.Env) agent.Agent {
	home := env.Dir("CLAUDE_CONFIG_DIR", ".claude")
	return agent.Agent{
		Name: Name, Label: "Claude Code", Home: home, Hooks: hooks(home), Resume: agent.ResumeFlag("--resume"), ParserVersion: 5, Call: callOf,
		Mark: agent.Mark{Path: "M2.5 2.5H8V8H2.5zM8 8h5.5v5.5H8z", Color: "#b0774f"},
		Logs: []agent.Log{{
			Root:      filepath.Join(home, "projects"),
			Depth:     8,
			Match:     isTranscript,
			Identify:  identify,
			NewParser: newParser,
			Key:       agent.KeyByUUID,
			Spills:    spillFolder,
		}},
		Feeds: []agent.Feed{newStatusFeed(filepath.Join(home, "sessions"))},

		Variables: []string{"CLAUDE_CONFIG_DIR"}, PermissionsCommand: "/permissions", Dialogs: dialogs, Keyboard: keyboard, Worktrees: ".claude/worktrees", Launch: launch,
		ACP: asChild,
		MCP: agent.MCP{
			Add: "claude mcp add --scope user whowaits -- whowaits mcp", Client: "claude-code", PIDFiles: true, Variable: "CLAUDE_CODE_SESSION_ID",
		},
	}
}

// isTranscript accepts PROJECT/ID.jsonl, and subagents' files at any depth.
// The other files down there are tool output and workflow journals.
func isTranscript(rel string) bool {
	return strings.EqualFold(path.Ext(rel), ".jsonl") &&
		(strings.Count(rel, "/") == 1 || strings.HasPrefix(path.Base(rel), subagentPrefix))
}

// identify goes by the file's name, because the records of a subagent, and the
// copied records of older forks, carry another session's id.
func identify(file, _ string) string {
	return strings.TrimPrefix(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), subagentPrefix)
}
