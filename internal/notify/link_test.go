package notify

import (
	"testing"

	"whowaits/internal/session"
)

func TestALinkNamesTheAskThatItTellsOf(t *testing.T) {
	w, odd := new(watcher), asking("s", "a b&pair=c")
	for _, test := range []struct {
		notes []note
		want  string
	}{
		{[]note{w.noteOf(odd, odd.Ask)}, "/sessions/s#ask=a+b%26pair%3Dc"},
		{[]note{w.noteOf(odd, odd.Ask).asReminder()}, "/sessions/s#ask=a+b%26pair%3Dc"},
		{[]note{w.noteOf(odd, nil)}, "/sessions/s#ask"},
		{[]note{w.noteOf(in("s", session.Done), nil)}, "/sessions/s"},
		{[]note{w.noteOf(odd, odd.Ask), w.noteOf(in("t", session.Done), nil)}, "/"},
	} {
		if m := compose(test.notes, "https://box.example", 0); m.Path != test.want || m.URL != "https://box.example"+test.want {
			t.Errorf("%q leads to %s and %s, want %s", m.Title, m.Path, m.URL, test.want)
		}
	}
}
