// Package gemini reads Gemini CLI's transcripts and hooks.
package gemini

import (
	"path/filepath"
	"strings"

	"whowaits/internal/agent"
)

// Name is the client name of Gemini CLI's sessions.
const Name = "gemini"

// New describes the Gemini CLI of env.
func New(env agent.Env) agent.Agent {
	home := filepath.Join(env.Dir("GEMINI_CLI_HOME"), ".gemini")
	all := logs(env, home)
	for i := range all {
		all[i].Marker = marker
	}
	return agent.Agent{
		Name: Name, Label: "Gemini CLI", Home: home, Logs: all, Hooks: hooks(home), Resume: agent.ResumeFlag("--resume"), ParserVersion: 2, Call: tools.Call,
		ResumeCaution: "Gemini CLI may delete a resumed session's transcript when it next starts in that folder. The copy in whowaits stays.",
	}
}

func marker(rel string) string {
	project, _, _ := strings.Cut(rel, "/")
	return project + "/.project_root"
}
