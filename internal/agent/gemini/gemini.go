// Package gemini reads Gemini CLI's transcripts and hooks.
package gemini

import (
	"path/filepath"
	"strings"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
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
		Name: Name, Label: "Gemini CLI", Home: home, Logs: all, Hooks: hooks(home), Resume: agent.ResumeFlag("--resume"), ParserVersion: 5, Call: callOf,
		Mark: agent.Mark{Path: "M4.5 3H8.5L5.5 13H1.5zM10.5 3h4l-3 10h-4z", Color: "#5b7be8"},
		ResumeCaution: agent.Caution{
			Title: "Gemini CLI may delete its own transcript",
			Text:  "Gemini CLI may delete a resumed session's transcript when it next starts in that folder. The copy in whowaits stays.",
		},
		Keyboard: keyboard, Worktrees: ".gemini/worktrees", Launch: launch,
		Variables: []string{"GEMINI_CLI_HOME"},
		ACP:       asChild,
		MCP:       agent.MCP{Add: "gemini mcp add --scope user whowaits whowaits mcp", Client: "gemini-cli-mcp-client"},
	}
}

// loadDelay waits out the minute in which a session began. A load starts a new file, named by
// the minute. In that one it is the session's own file, and the conversation is lost for good.
func loadDelay(began, now session.Time) time.Duration {
	const margin = 3 * time.Second // the file may be a little younger than began
	safe := time.UnixMilli(int64(min(began, now))).Add(margin).Truncate(time.Minute).Add(time.Minute)
	return max(session.TimeOf(safe).Sub(now), 0)
}

func marker(rel string) string {
	project, _, _ := strings.Cut(rel, "/")
	return project + "/.project_root"
}
