package opencode

import (
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestAUsageHasItsModelAndItsRequestsSize(t *testing.T) {
	f, v2 := follow2(t)
	v2.Complete(v2.Respond("s"), row{
		"content": []row{textOf("Done.")}, "finish": "stop", "model": row{"id": "large"},
		"tokens": row{"input": 1, "output": 2, "reasoning": 3, "cache": row{"read": 40, "write": 50}},
	})
	f.gains("reply: Done.")
	agenttest.Equal(t, "usages", agenttest.Usages(f.all), []string{"large {1 5 40 50} of 91"})
}
