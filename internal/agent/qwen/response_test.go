package qwen

import (
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestAUsageHasItsModelAndItsRequestsSize(t *testing.T) {
	b := parseLines(t, (&chat{}).line("assistant", agenttest.Object{"model": "large", "usageMetadata": agenttest.Object{
		"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 30,
	}}))
	agenttest.Equal(t, "usages", agenttest.Usages(b.Messages), []string{"large {40 30 60 0} of 100"})
}
