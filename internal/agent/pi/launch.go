package pi

import (
	"strings"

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
	if o.Prompt == "" {
		return args
	}
	// Even after "--", Pi would take these for a file to attach and for a command.
	if strings.HasPrefix(o.Prompt, "@") || strings.HasPrefix(o.Prompt, "/") {
		o.Prompt = " " + o.Prompt
	}
	return append(args, "--", o.Prompt)
}
