package gemini

import "whowaits/internal/agent"

var asChild = agent.ACP{
	Command: []string{Name, "--acp"}, Install: "npm install -g @google/gemini-cli", LoadDelay: loadDelay, ModeText: "[MODE_UPDATE] ",
	SignIn: `run "gemini" and choose a method`, Lasting: lastingOption,
	Unwatched: &agent.Unwatched{Resuming: []string{"--resume", "-r"}},
}

func lastingOption(id, _ string) string {
	switch id {
	case "proceed_always":
		return "also later calls like it, such as commands of the same program; not saved"
	case "proceed_always_server", "proceed_always_tool":
		return "not saved"
	case "proceed_always_and_save":
		return "saved in Gemini CLI's policies/auto-saved.toml"
	default:
		return ""
	}
}
