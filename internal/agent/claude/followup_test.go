package claude_test

import (
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestWhatOurHooksToldClaudeIsTheUsersDoing(t *testing.T) {
	c := newSession()
	feedback := func(text string) string {
		return c.Record("user", object{"isMeta": true, "message": object{"role": "user", "content": "Stop hook feedback:\n" + text}})
	}
	got := outline(t, c.User("go"), c.Reply("ok"), feedback("The tests fail"), feedback("The user replied through whowaits:\ngo on"),
		c.Bash("a", "ls"), c.Result("a", "out", false),
		c.Record("attachment", object{"attachment": object{"type": "hook_stopped_continuation", "message": "Stopped by the user through whowaits"}}))
	agenttest.Equal(t, "messages", got, []string{
		"start", "prompt: go", "reply: ok", "end completed",
		"start", "prompt: go on", "call Bash: ls", "result: out", "notice: Stopped by the user through whowaits", "end cancelled",
	})
}
