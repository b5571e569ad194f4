package codex

import (
	"testing"

	"whowaits/internal/session"
)

func TestWhatATerminalsTitleSays(t *testing.T) {
	const long = "Beta is a very long name for a thread, which may well be cut short in a title"
	for _, c := range []struct {
		title, name string
		status      session.Status
		names       bool
	}{
		{"[ ! ] Action Required | Alpha | shop", "Alpha", session.Blocked, true},
		{"[ . ] Action Required | shop", "", session.Blocked, false},
		{"⠴ Alpha | shop", "Alpha", session.Working, true},
		{"⠴ [ ! ] Action Required | shop", "Alpha", session.Working, false},
		{"Alpha two | shop", "Alpha", session.Unknown, false},
		{"This | that | shop", "This | that", session.Unknown, true},
		{"Beta is a very long name for a thread, which ... | shop", long, session.Unknown, true},
		{"shop", "shop", session.Unknown, false},
		{"", "Alpha", session.Unknown, false},
	} {
		if status, names := titleStatus(c.title), titleNames(c.title, c.name); status != c.status || names != c.names {
			t.Errorf("%q: got %s, and %v for %q", c.title, status, names, c.name)
		}
	}
}
