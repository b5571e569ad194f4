package opencode

import (
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

// The screens are of OpenCode 1.18.33 and 2.2.5.
func TestRealScreensAreRead(t *testing.T) {
	want := map[string]string{
		"1-narrow-draft": "draft: a thought that is too long\nfor one line of this pane [\nheld]",
		"2-narrow-draft": "draft: a thought that is too long for\none line of this pane [held]",
	}
	for name, description := range map[string]string{
		"fresh": "empty", "idle": "empty", "narrow": "empty", "draft": "draft: half a thought", "pasted": "draft: [Pasted ~4 lines]",
		"working": "working empty", "narrow-working": "working empty", "wide-working": "working draft: one\ntwo",
		"stopping":   "working draft: typed meanwhile",
		"permission": "dialog", "question": "dialog", "menu": "dialog", "shell": "mode", "mention": "mode",
	} {
		want["1-"+name], want["2-"+name] = description, description
	}
	agenttest.ReadsScreens(t, keyboard, want)
}

func TestWideCharactersDoNotPullInTheSideBar(t *testing.T) {
	wide := strings.Repeat("字", 20)
	screen := agenttest.Captured(t, "2-wide-working", "one"+strings.Repeat(" ", 37), wide)
	agenttest.Equal(t, "text", readInput(screen).Text, wide+"\ntwo")
}
