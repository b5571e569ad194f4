package opencode

import (
	"crypto/rand"
	"strings"

	"whowaits/internal/agent"
)

var launch = agent.Launch{
	Install: "npm install -g @opencode/cli", Args: launchOfVersion2.Args,
	OfVersion: func(version string) agent.Launch {
		if strings.HasPrefix(version, "1.") {
			return launchOfVersion1
		}
		return launchOfVersion2
	},
}

// launchOfVersion2 has no flag for a model or a mode.
var launchOfVersion2 = agent.Launch{
	FixedModel: true,
	NewID:      func() string { return "ses_" + rand.Text() },
	Args:       func(o agent.Opening) []string { return agent.Flags("--session", o.ID) },
}

var launchOfVersion1 = agent.Launch{
	Modes: []agent.LaunchMode{{ID: "build", Label: "Build"}, {ID: "plan", Label: "Plan first"}},
	Args: func(o agent.Opening) []string {
		return agent.Flags("--model", o.Model, "--agent", o.Mode)
	},
}
