package codex

import (
	"testing"

	"whowaits/internal/agent"
)

// The hashes are those that Codex 0.169.0 lists for this file.
func TestAHooksHashIsCodexsOwn(t *testing.T) {
	const file = `{"hooks": {
		"PreToolUse": [{"matcher": "*", "hooks": [{"type": "command", "command": "true 2>/dev/null", "timeout": 3}]}],
		"PostToolUse": [{"hooks": [{"type": "command", "command": "true", "timeout": 3, "statusMessage": "é & more"}]}],
		"Interrupt": [{"matcher": "", "hooks": [{"type": "command", "command": "true", "timeout": 3}]}],
		"Stop": [{"matcher": "*", "hooks": [{"type": "command", "command": "true", "timeout": 3}]}]}}`
	for event, want := range map[string]string{
		"PreToolUse":  "sha256:994b92f0d751ca3d8f6188d6e2d0a02c2a28e4d20a39d24804f96d28310bc332",
		"PostToolUse": "sha256:3c597eaad3f6cb8eaa5ae722d8eaf06873e4d8e3e980b2ac3513700b238a2a20",
		"Stop":        "sha256:53dac8c5feaef3fa564d088de5a55337f522ebea375fc486f76cc50440d96e19",
		"Interrupt":   "sha256:461557090d383e4523d199ab0e90511c3fb32340392f729fc9796e6b2b485219",
	} {
		if got := hashOf([]byte(file), agent.HookPlace{Event: event}); got != want {
			t.Errorf("%s: got %s", event, got)
		}
	}
}
