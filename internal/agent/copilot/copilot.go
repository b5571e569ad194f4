// Package copilot reads the transcripts and the status of Copilot CLI.
package copilot

import "whowaits/internal/agent"

// Name is the client name of Copilot CLI's sessions.
const Name = "copilot"

// New describes the Copilot CLI of env.
func New(env agent.Env) agent.Agent {
	return agent.Agent{
		Name: Name, Label: "Copilot CLI", Home: env.Dir("COPILOT_HOME", ".copilot"), Variables: []string{"COPILOT_HOME"},
		Mark: agent.Mark{Path: "M8 2 14.5 13.5h-13z", Color: "#3c9a55"},
	}
}
