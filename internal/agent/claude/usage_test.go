package claude_test

import (
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestAUsageHasWhatItsPriceDependsOn(t *testing.T) {
	c := newSession()
	response := func(id, model string, usage object) string {
		return c.Record("assistant", object{"message": object{"id": id, "model": model, "usage": usage}})
	}
	cached := func(output, written, hour int) object {
		return object{
			"input_tokens": 1, "output_tokens": output, "cache_read_input_tokens": 100, "cache_creation_input_tokens": written,
			"cache_creation": object{"ephemeral_5m_input_tokens": written - hour, "ephemeral_1h_input_tokens": hour}, "speed": "standard",
		}
	}
	for name, test := range map[string]struct{ lines, want []string }{
		"a response in several records": {
			[]string{response("a", "large", cached(1, 30, 20)), response("a", "large", cached(1, 30, 20)), response("a", "large", cached(9, 40, 25))},
			[]string{"large {1 1 100 30} of 131, 20 for an hour", "large {0 8 0 10} of 141, 5 for an hour"},
		},
		"more for an hour than was written": {
			[]string{response("a", "large", cached(1, 30, 99))},
			[]string{"large {1 1 100 30} of 131, 30 for an hour"},
		},
		"another model, and fast mode": {
			[]string{response("a", "large", object{"input_tokens": 5, "speed": "fast"}), response("b", "small", object{"input_tokens": 7})},
			[]string{"large (fast) {5 0 0 0} of 5", "small {7 0 0 0} of 7"},
		},
		"an advisor between two requests": {
			[]string{response("a", "small", object{"input_tokens": 110, "iterations": []object{
				{"type": "message", "input_tokens": 50},
				{"type": "advisor_message", "model": "large", "input_tokens": 900},
				{"type": "message", "input_tokens": 60},
			}})},
			[]string{"small {110 0 0 0} of 60", "large {900 0 0 0} of 900, aside"},
		},
		"a subagent in its parent's file": {
			[]string{c.User("go"), c.Record("assistant", object{
				"isSidechain": true, "message": object{"id": "a", "model": "small", "usage": object{"input_tokens": 3}},
			})},
			[]string{"small {3 0 0 0} of 3, aside"},
		},
	} {
		agenttest.Equal(t, name, agenttest.Usages(parse(t, "c.jsonl", test.lines...).Messages), test.want)
	}
}
