package qwen

import (
	"path/filepath"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
)

func TestAUsageHasItsModelAndItsRequestsSize(t *testing.T) {
	b := parseLines(t, (&chat{}).line("assistant", agenttest.Object{"model": "large", "usageMetadata": agenttest.Object{
		"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 30,
	}}))
	agenttest.Equal(t, "usages", agenttest.Usages(b.Messages), []string{"large {40 30 60 0} of 100"})
}

func TestASubagentsModelIsInTheFileBesideIt(t *testing.T) {
	home := agenttest.NewHome(t)
	home.Write("agent-a.meta.json", `{"model": "small"}`)
	home.Write("agent-b.meta.json", `{"persistedCliFlags": {"model": "large"}}`)
	line := (&chat{}).line("assistant", agenttest.Object{"usageMetadata": agenttest.Object{"promptTokenCount": 7}})
	for id, model := range map[string]string{"a": "small", "b": "large", "gone": ""} {
		b := agenttest.Parse(t, agent.Log{NewParser: newParser}, filepath.Join(home.Dir, "agent-"+id+".jsonl"), id, line)
		agenttest.Equal(t, id, agenttest.Usages(b.Messages), []string{model + " {7 0 0 0} of 7"})
	}
}
