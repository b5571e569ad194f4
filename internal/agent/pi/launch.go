package pi

import (
	"github.com/google/uuid"

	"whowaits/internal/agent"
)

// launch has no modes, since Pi asks for no permission.
var launch = agent.Launch{Install: "npm install -g @earendil-works/pi-coding-agent", NewID: uuid.NewString, Args: launchArgs}

// launchArgs gives each value as an argument of its own: Pi takes --flag=value for an extension's flag.
func launchArgs(o agent.Opening) (args []string) {
	if o.ID != "" {
		args = append(args, "--session-id", o.ID)
	}
	if o.Model != "" {
		args = append(args, "--model", o.Model)
	}
	return args
}
