package agent

import (
	"strings"
	"testing"
)

func TestTextIsPastedLineByLineWhileItFits(t *testing.T) {
	keyboard := Keyboard{LineBreak: "⏎", MostPastes: 3, LongestPaste: 4, MostBytes: 50}
	brackets := strings.NewReplacer("\x1b[200~", "<", "\x1b[201~", ">")
	for text, want := range map[string]string{
		"a\n\nb": "<a>⏎⏎<b>", "éééééé": "<éééé><éé>", "a\nb\nc\nd": "<a\rb\rc\rd>", "abcd\nabcd\nabcd": "<abcd\rabcd\rabcd>",
	} {
		if got := brackets.Replace(keyboard.Pastes(text)); got != want {
			t.Errorf("%q is sent as %q", text, got)
		}
	}
}
