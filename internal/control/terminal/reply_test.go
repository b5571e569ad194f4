package terminal

import "testing"

func TestTheInputMustShowTheTextAlone(t *testing.T) {
	const text = "Look at\n/a.png and fix the café"
	for shown, want := range map[string]bool{
		"Look at\n  /a.png and fix\n  the café": true, "the café": true, "[Pasted Content 1200 chars]": true,
		"Look at [Image #1] and fix the café": true,
		"Look at":                             false, "draft" + text: false, text + "x": false, "draft [Pasted ~4 lines]": false,
	} {
		if endsWith(text, shown) != want {
			t.Errorf("%q: want %v", shown, want)
		}
	}
}
