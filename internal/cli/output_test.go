package cli

import (
	"strings"
	"testing"

	"whowaits/internal/server/wire"
)

func TestAgentTextCannotDriveTheTerminal(t *testing.T) {
	const hostile = "a\x1b[2J\x1b]52;c;ZXZpbA==\x07\u009b\u202e\rb"
	var out strings.Builder
	a := &app{World: World{Stdout: &out}}
	a.printNow(wire.LiveView{Sessions: []wire.Live{{ID: hostile, Status: "blocked", Title: hostile, Ask: &wire.Ask{Summary: hostile}}}})
	a.printSession(&wire.Session{Title: hostile, Branch: new(hostile)})
	for _, kind := range []string{"prompt", "call", "result", "error"} {
		a.printMessage(&wire.Message{Kind: kind, Text: hostile}, "", true)
	}
	if got := out.String(); strings.ContainsAny(got, "\x1b\x07\u009b\u202e\r") || !strings.Contains(got, "ab") {
		t.Errorf("got %q", got)
	}
}

func TestAnUnknownDurationIsLeftOut(t *testing.T) {
	for want, entry := range map[string]wire.Entry{
		"was blocked 50m 12s": {From: "blocked", PrevMS: new(int64(3_012_000))},
		"was blocked 0s":      {From: "blocked", PrevMS: new(int64(0))},
		"was blocked":         {From: "blocked"},
		"first seen":          {},
	} {
		var out strings.Builder
		entry.To, entry.Title = "working", "title"
		(&app{World: World{Stdout: &out}}).printTimeline(timelinePage{TimelinePage: wire.TimelinePage{Entries: []wire.Entry{entry}}})
		if !strings.Contains(out.String(), "working  "+want+"  title") {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}

func TestASubagentIsNamedByItsWholeID(t *testing.T) {
	own, subagent := &wire.Session{ID: "0123456789"}, &wire.Session{ID: "agent-0123456789", ParentID: new("p")}
	if got := usableID(own) + " " + usableID(subagent); got != "23456789 agent-0123456789" {
		t.Errorf("got %q", got)
	}
}
