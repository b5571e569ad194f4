// Package pi reads the transcripts and the status of Pi.
package pi

import "whowaits/internal/agent"

// Name is the client name of Pi's sessions.
const Name = "pi"

// New describes the Pi of env.
func New(env agent.Env) agent.Agent {
	return agent.Agent{
		Name: Name, Label: "Pi", Home: env.Dir("PI_CODING_AGENT_DIR", ".pi/agent"), Variables: []string{"PI_CODING_AGENT_DIR"},
		Mark: agent.Mark{Path: "M2 3h12v3H2zM2 10h12v3H2z", Color: "#d0654a"},
	}
}
