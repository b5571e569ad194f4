package codex

import (
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestInputIsReadFromRealScreens(t *testing.T) {
	agenttest.ReadsScreens(t, keyboard, map[string]string{
		"empty": "empty", "narrow-empty": "empty", "after-esc": "empty", "working": "working empty", "narrow-working": "working empty",
		"draft": "draft: my draft\n  line 2", "narrow-draft": "draft: a draft that is wider than\n  this pane",
		"numbered-line": "draft: - one $HOME `x`\n  two b\n\n  1. four",
		"permission":    "dialog", "narrow-dialog": "dialog", "menu": "dialog",
		"shell-mode": "mode", "search": "mode", "pop-up": "draft: see @car", "exited": "unrecognised",
	})
	editing := agenttest.Captured(t, "after-esc", "again to edit previous message", "", "esc", "Save and close external editor to continue.")
	agenttest.Equal(t, "an open editor", agenttest.Describe(readInput(editing)), "mode")
}

// Ctrl+C ends a Codex whose input is empty, and closes a menu.
func TestOnlyASureDraftIsSetAside(t *testing.T) {
	agenttest.Equal(t, "a draft", readInput(agenttest.Captured(t, "draft")).SetAside != nil, true)
	agenttest.Equal(t, "a solid placeholder", agenttest.Describe(readInput(agenttest.Captured(t, "empty", "\x1b[2m", ""))), "empty")
	agenttest.Equal(t, "what may be a menu", readInput(agenttest.Captured(t, "draft", "my draft", "1. Yes")).SetAside != nil, false)
}

func FuzzReadInput(f *testing.F) { agenttest.FuzzKeyboard(f, keyboard) }
