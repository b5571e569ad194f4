// Package copilot reads the transcripts and the status of Copilot CLI.
package copilot

import "whowaits/internal/agent"

// Name is the client name of Copilot CLI's sessions.
const Name = "copilot"

// New describes the Copilot CLI of env.
func New(env agent.Env) agent.Agent {
	home := env.Dir("COPILOT_HOME", ".copilot")
	return withLive(agent.Agent{
		Name: Name, Label: "Copilot CLI", Home: home, Variables: []string{"COPILOT_HOME"},
		Mark: agent.Mark{Path: "M8 2 14.5 13.5h-13z", Color: "#3c9a55"},
		Logs: []agent.Log{logOf(home)}, ParserVersion: 1, Call: callOf,
	})
}
