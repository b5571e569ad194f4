// Package cline reads the transcripts and the status of Cline.
package cline

import "whowaits/internal/agent"

// Name is the client name of Cline's sessions.
const Name = "cline"

// New describes the Cline of env.
func New(env agent.Env) agent.Agent {
	return agent.Agent{
		Name: Name, Label: "Cline", Home: env.Dir("CLINE_DIR", ".cline"), Variables: []string{"CLINE_DIR"},
		Mark: agent.Mark{Path: "M2.5 2.5h11v4h-7v7h-4z", Color: "#8c8a2a"},
	}
}
