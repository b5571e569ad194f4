package codex

import "whowaits/internal/agent"

// modeFlags is by the names that codex-acp gives the same modes.
var modeFlags = map[string][]string{
	"read-only":         {"--sandbox=read-only", "--ask-for-approval=on-request"},
	"workspace-write":   {"--sandbox=workspace-write", "--ask-for-approval=on-request"},
	"agent":             {"--approve-for-me"},
	"agent-full-access": {"--sandbox=danger-full-access", "--ask-for-approval=never"},
}

var launch = agent.Launch{
	Install: "npm install -g @openai/codex",
	Modes: []agent.LaunchMode{
		{ID: "read-only", Label: "Read only, and ask for more"},
		{ID: "workspace-write", Label: "Write in the folder, and ask for more"},
		{ID: "agent", Label: "Let a model approve"},
		{ID: "agent-full-access", Label: "Full access: no sandbox, never ask"},
	},
	Args: func(o agent.Opening) []string {
		return append(agent.Flags("--model", o.Model), modeFlags[o.Mode]...)
	},
}
