package claude

import (
	"strings"

	"github.com/google/uuid"

	"whowaits/internal/agent"
)

var launch = agent.Launch{
	Install: "npm install -g @anthropic-ai/claude-code", Models: []string{"opus", "sonnet", "haiku"}, NewID: uuid.NewString,
	Modes: []agent.LaunchMode{
		{ID: "default", Label: "Ask before edits and commands"},
		{ID: "acceptEdits", Label: "Accept edits"},
		{ID: "plan", Label: "Plan first"},
		{ID: "auto", Label: "Let a model approve"},
	},
	Pipes: pipes,
	Args: func(o agent.Opening) []string {
		return agent.Flags("--session-id", o.ID, "--model", o.Model, "--permission-mode", o.Mode)
	},
}

// pipes picks the prompts that typing would not carry: a command, tabs, or so much that it counts as pasted
// content. The rest are typed, since the editor that Ctrl+G opens inherits the standard input.
func pipes(prompt string) bool {
	return command.MatchString(strings.TrimSpace(prompt)) || strings.Contains(prompt, "\t") ||
		strings.Count(prompt, "\n")+len(prompt)/500 >= keyboard.MostPastes-1
}
