package cli

import (
	"strings"
	"testing"

	"whowaits/internal/server/wire"
)

func TestNowSaysWhereToAnswerAndWhenALimitEnds(t *testing.T) {
	var out strings.Builder
	(&app{World: World{Stdout: &out}}).printNow(wire.LiveView{Now: 1000, Sessions: []wire.Live{
		{Client: "qwen", Status: "blocked", Reason: "dialog", Terminal: &wire.Terminal{Kind: "herdr", Target: "acme/w1:p2"}},
		{Client: "claude", Status: "done", Outcome: "rate_limited", ResetAt: 4900, LastWords: "Limit reached"},
		{Client: "codex", Status: "done", Outcome: "rate_limited", ResetAt: 900},
		{Client: "qwen-cli-mcp-client-docs", Status: "idle"},
	}})
	for _, want := range []string{
		"has a dialog open (Herdr pane acme/w1:p2)", "hit a rate limit, which resets in 1h 5m: Limit reached",
		"hit a rate limit, which has reset\n", "qwen (MCP)",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}

func TestNowClaimsNothingOfAMachineOutOfSight(t *testing.T) {
	for want, fleet := range map[string]*wire.Fleet{
		"Somebody may be waiting on you: gpu is unreachable.": {Machines: []wire.Machine{{Name: "gpu"}, {Name: "laptop", Reachable: true}}},
		"Somebody may be waiting on you: other machines":      {Outage: "refused"},
	} {
		for _, rows := range [][]wire.Live{nil, {{Status: "idle"}}} {
			var out strings.Builder
			(&app{World: World{Stdout: &out}}).printNow(wire.LiveView{Fleet: fleet, Sessions: rows})
			if !strings.HasPrefix(out.String(), want) || strings.Contains(out.String(), "Nobody") {
				t.Errorf("want %q, got:\n%s", want, &out)
			}
		}
	}
}

func TestLengthsThatReachIntoAGapReadAtLeast(t *testing.T) {
	var out strings.Builder
	a := &app{World: World{Stdout: &out}}
	a.printNow(wire.LiveView{Now: 1000, Sessions: []wire.Live{
		{Status: "blocked", WatchedSince: 990}, {Status: "done", Outcome: "vanished", WatchedSince: 990},
	}})
	a.printTimeline(timelinePage{
		wire.TimelinePage{Entries: []wire.Entry{{SessionID: "b", TS: 995, From: "blocked", To: "gone", Outcome: "vanished"}}},
		wire.Gaps{Gaps: []wire.Gap{{Began: 900, Ended: 990, Cause: "stopped"}}, Spans: []wire.PartialSpan{
			{SessionID: "a", Status: "blocked", Began: 856, Ended: 900, Cut: true, GoneAt: 990},
			{SessionID: "b", Status: "blocked", Began: 990, Ended: 995},
		}},
	})
	for _, want := range []string{
		"at least 10s", "ended in mid-turn, gone when watching resumed", "gone (in mid-turn) was blocked at least 5s",
		"gone when watching resumed was blocked at least 44s", "watching resumed unwatched 1m 30s whowaits was stopped",
	} {
		if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}

func TestARowLeavesOutLastingOptions(t *testing.T) {
	row := wire.Live{Status: "blocked", Ask: &wire.Ask{Summary: "Run: make", Options: []wire.AskOption{
		{Label: "Allow"}, {Label: "Always allow commands that start with make", Lasting: true}, {Label: "Deny"},
	}}}
	if got, want := nowDetail(&row, 0), "Run: make [Allow] [Deny]"; got != want || !row.Ask.Options[1].Lasting {
		t.Errorf("got %q, want %q; the ask keeps %v", got, want, row.Ask.Options)
	}
}
