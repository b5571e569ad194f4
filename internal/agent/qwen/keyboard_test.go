package qwen

import (
	"testing"

	"whowaits/internal/agent/agenttest"
)

// The screens are of Qwen Code 0.24.4.
func TestRealScreensAreRead(t *testing.T) {
	agenttest.ReadsScreens(t, keyboard, map[string]string{
		"idle": "empty", "narrow": "empty", "vim-insert": "empty",
		"working": "working empty", "narrow-working": "working empty", "working-draft": "working draft: typed meanwhile",
		"draft": "draft: half a thought", "pasted": "draft: -first $HOME `x`\nsecond line\n\n  fourth [held]",
		"narrow-draft": "draft: a thought that is too\nlong for one line of this\npane [held]",
		"permission":   "dialog", "question": "dialog",
		"shell": "mode", "slash": "mode", "search": "mode", "vim-normal": "mode",
	})
}

func TestASuggestionIsNoDraft(t *testing.T) {
	screen := agenttest.Captured(t, "idle", "\x1b[39m \x1b[0m", "\x1b[39mR\x1b[0m", " "+placeholder, "un the tests")
	agenttest.Equal(t, "a suggestion", agenttest.Describe(readInput(screen)), "empty")
	screen = agenttest.Captured(t, "draft", " "+endOfLine, "")
	agenttest.Equal(t, "a draft with the cursor within", agenttest.Describe(readInput(screen)), "draft: half a thought")
}

func TestCommandsAreNotSentAsPrompts(t *testing.T) {
	for text, want := range map[string]string{
		"/clear": "", " \n/quit now": "", "exit": "", ":wq!": "", "?btw why": "",
		"exit early": "exit early", "!ls": "!ls", "see @a.go": "see @a.go ", "in\nC:\\": "in\nC:\\ ",
	} {
		got, err := keyboard.Literal(text)
		agenttest.Equal(t, text, got, want)
		agenttest.Equal(t, text+" is refused", err != nil, want == "")
	}
}
