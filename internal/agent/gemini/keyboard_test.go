package gemini

import (
	"slices"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

// The screens are of Gemini CLI 0.61.0.
func TestRealScreensAreRead(t *testing.T) {
	agenttest.ReadsScreens(t, keyboard, map[string]string{
		"idle": "empty", "yolo": "empty", "no-colour": "empty", "narrow": "empty", "vim-insert": "empty", "restarted": "empty",
		"working": "working empty", "narrow-working": "working empty", "working-draft": "working draft: typed",
		"long": "draft: [Pasted Text: 40 lines]", "narrow-draft": "draft: a thought that is too long\nfor one line of this pane\n[held]",
		"permission": "dialog", "permission-with-input": "dialog", "question": "dialog", "trust": "dialog", "login": "dialog",
		"shell": "mode", "slash": "mode", "search": "mode", "vim-normal": "mode",
	})
}

func TestAPromptInTheConversationIsNotTheInput(t *testing.T) {
	screen := agenttest.Captured(t, "permission", "●", " ") // a dialog that is new to us
	agenttest.Equal(t, "above a dialog", agenttest.Describe(readInput(screen)), "unrecognised")
	screen.Lines = screen.Lines[:1+slices.IndexFunc(screen.Lines, func(line string) bool { return strings.Contains(line, "I will use a tool") })]
	agenttest.Equal(t, "above a reply", agenttest.Describe(readInput(screen)), "unrecognised")
}
