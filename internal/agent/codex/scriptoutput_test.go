package codex_test

import (
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestACallWithNoEndingIsUnconfirmed(t *testing.T) {
	x := newRollout(t)
	b := x.parse(x.Meta(object{"history_mode": "paginated"}), x.script("await Promise.all(["+runA+", "+patchP+"])"), x.printed("terminated"))
	var unconfirmed []session.ActionKind
	for _, m := range b.Messages {
		if m.Kind == session.Result && m.Action != nil && m.Action.Unconfirmed {
			unconfirmed = append(unconfirmed, m.Action.Kind)
		}
	}
	agenttest.Equal(t, "the results", unconfirmed, []session.ActionKind{session.ActionCommand, session.ActionEdit})
}

func TestACommandThatOutlivesItsCallTellsOfItsSuccess(t *testing.T) {
	x := newRollout(t)
	const running = "Wall time: 10 seconds\nProcess running with session ID 7\nOutput:\n"
	b := x.parse(x.Meta(nil), x.response("function_call", object{"name": "exec_command", "call_id": "c", "arguments": `{"cmd":"npm test"}`}),
		x.output("c", running), x.event("exec_command_end", object{"call_id": "c", "exit_code": 0, "aggregated_output": "ok"}))
	agenttest.Equal(t, "its results", agenttest.Outline(b.Messages), []string{"call exec_command: npm test", "result: " + running, "result: ok"})
}
