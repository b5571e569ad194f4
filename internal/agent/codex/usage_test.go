package codex_test

import (
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestEachRequestHasItsOwnModelSizeAndSpeed(t *testing.T) {
	x := newRollout(t)
	tokens := func(input, cached, output int) object {
		return object{"input_tokens": input, "cached_input_tokens": cached, "output_tokens": output, "reasoning_output_tokens": output / 2}
	}
	count := func(last, total object) string {
		return x.event("token_count", object{"info": object{"last_token_usage": last, "total_token_usage": total}})
	}
	settings := func(fields object) string {
		return x.event("thread_settings_applied", object{"thread_settings": fields})
	}
	b := x.parse(
		x.Record("turn_context", object{"model": "small"}),
		count(tokens(100, 0, 10), tokens(100, 0, 10)),
		count(tokens(120, 100, 4), tokens(220, 100, 14)),
		count(tokens(120, 100, 4), tokens(220, 100, 14)),
		settings(object{"model": "large", "service_tier": "priority"}),
		x.Record("turn_context", object{"model": "large"}),
		count(tokens(130, 0, 2), tokens(350, 100, 16)),
		settings(object{"model": "large"}),
		x.Record("token_usage_record", object{"usage": object{"input_tokens": 140, "cached_input_tokens": 90, "cache_write_input_tokens": 40}}))
	agenttest.Equal(t, "usages", agenttest.Usages(b.Messages), []string{
		"small {100 10 0 0} of 100", "small {20 4 100 0} of 120", "large (fast) {130 2 0 0} of 130", "large {10 0 90 40} of 140",
	})
	agenttest.Equal(t, "the session's model", b.Details.Model, "large")
}
