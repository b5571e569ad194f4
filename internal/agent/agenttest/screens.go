package agenttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// Captured returns a screen of testdata/screens, with pairs of texts replaced.
func Captured(t testing.TB, name string, replace ...string) session.Screen {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "screens", name+".txt"))
	Must(t, err)
	return session.ParseScreen(strings.NewReplacer(replace...).Replace(string(text)))
}

// Describe gives an input in short, such as "working draft: text".
func Describe(input agent.Input) string {
	text := map[agent.InputState]string{
		agent.Unrecognised: "unrecognised", agent.Empty: "empty", agent.Draft: "draft: ", agent.InDialog: "dialog", agent.InMode: "mode",
	}[input.State] + input.Text
	if input.Working {
		return "working " + text
	}
	return text
}

// ReadsScreens checks what a keyboard makes of captured screens, by their names, and that no part of one makes it panic.
func ReadsScreens(t *testing.T, keyboard *agent.Keyboard, want map[string]string) {
	t.Helper()
	for name, description := range want {
		screen := Captured(t, name)
		Equal(t, name, Describe(keyboard.Read(screen)), description)
		for i := range screen.Lines {
			keyboard.Read(session.ParseScreen(strings.Join(screen.Lines[:i], "\n")))
			keyboard.Read(session.ParseScreen(strings.Join(screen.Lines[i:], "\n")))
		}
	}
}
