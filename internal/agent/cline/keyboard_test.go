package cline

import (
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

// The screens are of Cline 3.0.65.
func TestRealScreensAreRead(t *testing.T) {
	agenttest.ReadsScreens(t, &agent.Keyboard{Read: readInput}, map[string]string{
		"fresh": "empty", "idle": "empty", "narrow": "empty", "plan": "empty",
		"draft": "draft: one\ntwo @x /y", "pasted": "draft: [Pasted]",
		"narrow-draft": "draft: this narrow pane, and then some more words\nso that it wraps many many many many many\n" +
			"many many many many many many many many\nmany many many many many many many times\nend",
		"working": "working empty", "narrow-working": "working empty", "queued": "working empty", "working-draft": "working draft: typed meanwhile",
		"permission": "dialog", "question": "dialog",
		"answered": "dialog", // through the hub, and its turn is over
		"slash":    "mode", "menu": "unrecognised",
	})
}

func TestOnlyTheInputAtTheFootCounts(t *testing.T) {
	text := func(name string) string { return strings.Join(agenttest.Captured(t, name).Lines, "\n") + "\n" }
	for name, tc := range map[string]struct{ screen, want string }{
		"a shell after it":         {text("idle") + "shell>", "unrecognised"},
		"an input above a dialog":  {text("idle") + text("permission"), "dialog"},
		"a dialog above the input": {text("permission") + text("idle"), "empty"},
		"a menu clear of it":       {text("menu") + text("idle"), "mode"},
	} {
		agenttest.Equal(t, name, agenttest.Describe(readInput(session.ParseScreen(tc.screen))), tc.want)
	}
}

func FuzzKeyboard(f *testing.F) { agenttest.FuzzKeyboard(f, &agent.Keyboard{Read: readInput}) }
