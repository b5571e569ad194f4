package agenttest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// FuzzKeyboard checks, from the screens of testdata/screens on, that whatever a keyboard recognises has anchors on that screen.
func FuzzKeyboard(f *testing.F, keyboard *agent.Keyboard) {
	paths, err := filepath.Glob(filepath.Join("testdata", "screens", "*.txt"))
	Must(f, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		Must(f, err)
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		screen := session.ParseScreen(text)
		input := keyboard.Read(screen)
		absent := func(anchor string) bool { return !slices.Contains(screen.Lines, anchor) }
		if input.State != agent.Unrecognised && len(input.Anchors) == 0 || slices.ContainsFunc(input.Anchors, absent) {
			t.Errorf("%s has the anchors %q", Describe(input), input.Anchors)
		}
	})
}
