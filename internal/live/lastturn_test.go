package live

import (
	"testing"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func creates(path string) []session.Message {
	return []session.Message{
		{Kind: session.Call, CallID: path, Action: session.EditAction(agent.Whole(path, session.NoteNew, "a\nb\n"))},
		{Kind: session.Result, CallID: path},
	}
}

func passes() []session.Message {
	return []session.Message{{Kind: session.Call, CallID: "t", Action: &session.Action{Command: "go test ./..."}}, {Kind: session.Result, CallID: "t"}}
}

func TestAFinishedRowSumsUpItsOwnTurn(t *testing.T) {
	inRig(t, func(r *rig) {
		expect := func(when string, status session.Status, want *session.TurnSummary) {
			r.pass(time.Minute)
			agenttest.Equal(t, "the status "+when, r.row().Status, status)
			agenttest.Equal(t, "the summary "+when, r.row().LastTurn, want)
		}
		r.begin()
		r.transcript(creates("/a")...)
		r.transcript(passes()...)
		expect("in mid-turn", session.Working, nil)
		r.finish(session.Completed)
		want := &session.TurnSummary{Files: 1, Added: 2, Tests: "passed", TestCommand: "go test ./..."}
		expect("at the end", session.Done, want)

		r.write("sub", session.Details{ParentID: "s"}, append(creates("/b"), ends(session.Completed))...)
		want = &session.TurnSummary{Files: 2, Added: 4}
		expect("once a subagent has edited after the test", session.Done, want)
		r.restart()
		expect("after a restart", session.Done, want)

		r.begin()
		r.finish(session.Completed)
		expect("after a turn that changed nothing", session.Done, nil)

		r.begin()
		r.transcript(passes()...)
		r.transcript(creates("/c")...)
		r.finish(session.Completed)
		expect("after an edit that followed the test", session.Done, &session.TurnSummary{Files: 1, Added: 2})
	})
}
