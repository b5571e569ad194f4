package setup

import (
	"strings"
	"testing"

	"whowaits/internal/agent"
)

func TestHidingThePromptIsAChoiceThatLeavesTheSettingsAlone(t *testing.T) {
	b := newBench(t, "qwen")
	hooks := b.agent.Hooks
	hooks.Events, hooks.AskTimeout, hooks.HidesPrompt = []string{agent.AskEvent, "Stop"}, 86400, true
	b.apply(Install)
	b.placeProgram()
	if text := b.read(); strings.Count(text, "86400") != 1 {
		t.Errorf("want a long timeout for one hook: %s", text)
	}
	for _, hide := range []bool{false, true, true, false} {
		b.must(SetHidePrompt(b.agent, b.data, hide))
		found := Inspect(b.agent, b.data)
		if MayHidePrompt(b.agent, b.data) != hide || found.State != Installed || strings.Contains(found.Detail, "hide the terminal's prompt") != hide {
			t.Errorf("after choosing %t: %+v", hide, found)
		}
	}
}
