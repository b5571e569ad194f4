package codex_test

import (
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/codex"
)

func TestARateLimitIsToldFromOtherErrors(t *testing.T) {
	log, raised := codex.New(agenttest.NewHome(t).Env()).Logs[0], agenttest.LongAgo().At.Unix()+2
	for _, test := range []struct {
		text  string
		class any
		used  int
		want  string
	}{
		{"bad request", "other", 100, "end error"},
		{"exceeded retry limit", object{"response_too_many_failed_attempts": object{"http_status_code": 429}}, 40, "end rate_limited"},
		{"You've hit your usage limit.", "usage_limit_exceeded", 100, "end rate_limited for 1h0m0s"},
		{"You've hit your usage limit. Try again in 2 hours.", "usage_limit_exceeded", 40, "end rate_limited for 2h0m0s"},
	} {
		x := &agenttest.Codex{ID: "x", Clock: agenttest.LongAgo()}
		b := agenttest.Parse(t, log, x.File(), x.ID,
			x.Record("event_msg", object{"type": "token_count", "rate_limits": object{
				"primary":   object{"used_percent": test.used, "resets_at": raised + 3600},
				"secondary": object{"used_percent": 60, "resets_at": raised + 500_000},
			}}),
			x.Record("event_msg", object{"type": "task_complete", "error": object{"message": test.text, "codex_error_info": test.class}}))
		agenttest.Equal(t, test.text, agenttest.Outline(b.Messages), []string{"error: " + test.text, test.want})
	}
}
