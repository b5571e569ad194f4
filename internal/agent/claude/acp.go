package claude

import (
	"strings"

	"whowaits/internal/agent"
)

var asChild = agent.ACP{
	Command: []string{"claude-agent-acp"}, Install: "npm install -g @agentclientprotocol/claude-agent-acp",
	SignIn: `run "claude auth login"`, Lasting: lastingOption,
	// The adapter keeps its session's id when Claude Code takes another, so we ask to hear Claude Code itself.
	SessionMeta: map[string]any{"claudeCode": map[string]any{"emitRawSDKMessages": []map[string]string{{"type": "system", "subtype": "init"}}}},
	Extensions: map[agent.Extension]string{
		agent.ToolName: "_meta.claudeCode.toolName", agent.Conversation: `[message].#(subtype=="init").session_id`,
	},
}

// lastingOption goes by an option's name too, since the adapter gives most of them one id.
func lastingOption(id, name string) string {
	switch {
	case strings.HasPrefix(id, "exit-plan-"):
		return "sets this session's mode"
	case strings.HasSuffix(name, " this session"):
		return "not saved"
	case strings.HasPrefix(name, "Yes, and don't ask again for "):
		return "saved in this project's .claude/settings.local.json"
	case strings.HasSuffix(name, " commands"):
		return "the commands are saved in this project's .claude/settings.local.json"
	default:
		return ""
	}
}
