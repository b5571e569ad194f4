package gemini

import (
	"github.com/google/uuid"

	"whowaits/internal/agent"
)

var launch = agent.Launch{
	Install: "npm install -g @google/gemini-cli", NewID: uuid.NewString, EndsUnrecorded: true,
	Modes: []agent.LaunchMode{
		{ID: "default", Label: "Ask before edits and commands"},
		{ID: "auto_edit", Label: "Accept edits"},
		{ID: "plan", Label: "Plan first"},
		{ID: "yolo", Label: "Full access: never ask"},
	},
	Args: func(o agent.Opening) []string {
		return agent.Flags("--session-id", o.ID, "--model", o.Model, "--approval-mode", o.Mode)
	},
}
