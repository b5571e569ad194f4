package gemini

import (
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestEachPartOfAResponseHasItsRequestsSize(t *testing.T) {
	version := func(id, model string, output int) string {
		return agenttest.Line(agenttest.Object{
			"type": "gemini", "id": id, "model": model, "tokens": agenttest.Object{"input": 110, "cached": 100, "output": output},
		})
	}
	b := parseLines(t, version("a", "large", 5), version("a", "large", 8), version("b", "small", 1))
	agenttest.Equal(t, "usages", agenttest.Usages(b.Messages),
		[]string{"large {10 5 100 0} of 110", "large {0 3 0 0} of 110", "small {10 1 100 0} of 110"})
}
