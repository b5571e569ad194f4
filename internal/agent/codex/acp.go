package codex

import (
	"strings"

	"whowaits/internal/agent"
)

var asChild = agent.ACP{
	Command: []string{"codex-acp"}, Install: "npm install -g @agentclientprotocol/codex-acp",
	SignIn: `run "codex login"`, Lasting: lastingOption,
	// codex-acp ignores the approval settings of Codex, and in the mode that it would
	// start in, a model grants permissions in the user's stead. This mode is the narrowest.
	Environ: []string{"INITIAL_AGENT_MODE=read-only"},
	Extensions: map[agent.Extension]string{
		agent.TurnFailed:   `[_meta.codex.threadStatus.type].#(=="systemError")`,
		agent.OutlivesTurn: `[_meta.codex.delivery].#(=="async")`,
		agent.TitleAsks:    `_meta.codex.isOther`,
		agent.OtherOption:  `oneOf.#(const=="None of the above").const`,
	},
}

func lastingOption(id, _ string) string {
	switch {
	case strings.Contains(id, "policy_amendment"):
		return "for every project; saved in Codex's rules/default.rules"
	case strings.HasSuffix(id, "_session"):
		return "this session only; not saved"
	default:
		return ""
	}
}
