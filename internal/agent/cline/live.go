package cline

import "whowaits/internal/agent"

// addLive sets the fields of a that concern running sessions. data is Cline's data
// folder, and sessions the one that holds a folder for each session.
func addLive(a *agent.Agent, data, sessions string) {
	a.Resume = agent.ResumeFlag("--id")
}
