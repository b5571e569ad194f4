package live

import (
	"testing"
	"time"

	"whowaits/internal/session"
)

func TestAQuestionThatDoesNotStopTheTurn(t *testing.T) {
	inRig(t, func(r *rig) {
		r.begin()
		r.pass(2 * time.Second)
		r.transcript(session.Message{Kind: session.Call, CallID: "q", Text: "Which?", Options: []string{"This"}, Purpose: session.AskingAside}, bash("a", "make"))
		r.equal("ask", r.row().Ask, &session.Ask{ID: "q", Kind: session.Question, Summary: "Which?", Options: []string{"This"}})
		r.pass(5 * time.Second)
		r.transcript(session.Message{Kind: session.Result, CallID: "q"})
		r.equal("doing", r.row().Doing, "Bash: make")
		r.finish(session.Completed)
		r.equal("timeline", r.timeline(), "idle 1s working 2s blocked 5s working 10s done")
	})
}

func TestAHooksAskOutlastsTheCallBesideIt(t *testing.T) {
	inRig(t, func(r *rig) {
		asked := says(session.Blocked)
		asked.Source, asked.Heard, asked.Ask = session.SourceHook, asked.At, &session.Ask{Summary: "Bash: npm publish"}
		r.transcript(prompt, bash("a", "npm test"),
			session.Message{Kind: session.Call, CallID: "b", Tool: "shell", Text: "npm publish", Action: &session.Action{Summary: "npm publish"}})
		r.report(asked)
		r.pass(time.Second)
		r.transcript(session.Message{Kind: session.Result, CallID: "a"})
		r.status(session.Blocked)
		r.transcript(session.Message{Kind: session.Result, CallID: "b"})
		r.status(session.Working)
	})
}
