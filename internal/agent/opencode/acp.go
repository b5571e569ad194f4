package opencode

import "whowaits/internal/agent"

var asChild = agent.ACP{
	Command: []string{Name, "acp"}, Install: "npm install -g @opencode/cli",
	SignIn: `run "opencode auth login"`, Lasting: lastingOption,
	Unwatched: &agent.Unwatched{Resuming: []string{"--session", "-s", "--continue", "-c"}, Never: []string{"serve"}},
}

// lastingOption cannot name the pattern, which OpenCode does not tell over ACP.
func lastingOption(id, _ string) string {
	if id != "always" {
		return ""
	}
	return "calls like it, by a pattern that OpenCode picks; version 2 saves it for this project, version 1 keeps it while it runs"
}
