// Package cline reads the transcripts and the status of Cline.
package cline

import (
	"path/filepath"

	"whowaits/internal/agent"
)

// Name is the client name of Cline's sessions.
const Name = "cline"

// New describes the Cline of env.
func New(env agent.Env) agent.Agent {
	within := func(variable, parent, name string) string {
		if env.Getenv(variable) != "" {
			return env.Dir(variable)
		}
		return filepath.Join(parent, name)
	}
	home := env.Dir("CLINE_DIR", ".cline")
	data := within("CLINE_DATA_DIR", home, "data")
	sessions := within("CLINE_SESSION_DATA_DIR", data, "sessions")
	a := agent.Agent{
		Name: Name, Label: "Cline", Home: home, Logs: []agent.Log{logIn(sessions)}, ParserVersion: 2, Call: callOf,
		Mark:      agent.Mark{Path: "M2.5 2.5h11v4h-7v7h-4z", Color: "#8c8a2a"},
		Variables: []string{"CLINE_DIR", "CLINE_DATA_DIR", "CLINE_SESSION_DATA_DIR"},
		MCP:       agent.MCP{Client: "@cline/core"},
	}
	addLive(&a, data, sessions)
	return a
}
