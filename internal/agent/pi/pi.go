// Package pi reads the transcripts and the status of Pi.
package pi

import "whowaits/internal/agent"

// Name is the client name of Pi's sessions.
const Name = "pi"

// New describes the Pi of env.
func New(env agent.Env) agent.Agent {
	home := homeOf(env)
	return withLive(agent.Agent{
		Name: Name, ParserVersion: 2, Call: callOf, Label: "Pi", Home: home, Logs: logs(env, home),
		Mark:      agent.Mark{Path: "M2 3h12v3H2zM2 10h12v3H2z", Color: "#d0654a"},
		Variables: []string{homeVariable, sessionsVariable},
	})
}
