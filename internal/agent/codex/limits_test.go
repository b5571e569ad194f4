package codex_test

import (
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/codex"
	"whowaits/internal/session"
)

func TestEachFormOfTheUsageWindowsIsRead(t *testing.T) {
	log := codex.New(agenttest.NewHome(t).Env()).Logs[0]
	const reset = 1_800_000_000
	windows := func(limits object) (all []session.Limit) {
		x := &agenttest.Codex{ID: "x", Clock: agenttest.LongAgo()}
		return agenttest.Parse(t, log, x.File(), x.ID, x.Record("event_msg", object{"type": "token_count", "rate_limits": limits})).Limits
	}
	for _, resetsAt := range []any{reset, "2027-01-15T08:00:00Z"} {
		got := windows(object{"limit_id": "codex", "primary": object{"used_percent": 72.5, "window_minutes": 300, "resets_at": resetsAt}, "secondary": nil})[0]
		agenttest.Equal(t, "a date", []any{got.Pool, got.Windows}, []any{"", []session.Window{{Minutes: 300, Percent: 72.5, ResetAt: 1000 * reset}}})
	}
	got := windows(object{"secondary": object{"used_percent": 140, "window_minutes": 10079, "resets_in_seconds": 60}})[0]
	agenttest.Equal(t, "a delay", got.Windows, []session.Window{{Minutes: 10079, Percent: 100, ResetAt: got.At + 60_000}})
	agenttest.Equal(t, "its label", got.Windows[0].Label(), "7 d")
	got = windows(object{"primary_used_percent": 1, "primary_window_minutes": 300, "secondary_used_percent": 2, "secondary_window_minutes": 10080})[0]
	agenttest.Equal(t, "the flat form", got.Windows, []session.Window{{Minutes: 300, Percent: 1}, {Minutes: 10080, Percent: 2}})
	got = windows(object{"limit_id": "codex_other", "limit_name": "Spark", "primary": object{"used_percent": 0}})[0]
	agenttest.Equal(t, "a pool", got.Pool, "Spark")
	agenttest.Equal(t, "with an API key", len(windows(object{"limit_id": "codex", "primary": nil, "secondary": nil})), 0)
}

func TestACompactionVoidsHowFullTheContextIs(t *testing.T) {
	log, x := codex.New(agenttest.NewHome(t).Env()).Logs[0], &agenttest.Codex{ID: "x", Clock: agenttest.LongAgo()}
	count := func(tokens int, window any) string {
		return x.Record("event_msg", object{"type": "token_count", "info": object{"last_token_usage": object{"total_tokens": tokens}, "model_context_window": window}})
	}
	var lines []string
	for _, step := range []struct {
		line string
		want session.ContextFill
	}{
		{count(150, 200), session.FillOf(75, 0)},
		{x.Record("compacted", object{}), session.ContextFill{}},
		{count(150, 200), session.ContextFill{}},
		{count(20, 200), session.FillOf(10, 0)},
		{count(30, nil), session.ContextFill{}},
	} {
		lines = append(lines, step.line)
		got := agenttest.Parse(t, log, x.File(), x.ID, lines...).Context
		got.At = 0
		agenttest.Equal(t, step.line, got, step.want)
	}
}
