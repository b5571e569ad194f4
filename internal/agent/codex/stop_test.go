package codex

import (
	"testing"

	"whowaits/internal/session"
)

func TestStopEndsTheTurnsOfOneSession(t *testing.T) {
	d, p := watchThread(t)
	d.Describe("child", object{"parentThreadId": "a"})
	d.Send(threadStarted("b", ""))
	d.Send(statusChanged("b", activeStatus))
	asked := askToRun(d, "child", "make")
	p.awaitAsks("Run: make")
	d.Refuse("thread/turns/list", 2)
	for range 2 {
		if err := p.Feed.(session.Stopper).Stop(t.Context(), session.Observation{SessionID: "a"}); err != nil {
			t.Fatal(err)
		}
	}
	p.awaitAsks()
	same(t, "the threads", params(d, "turn/interrupt", "threadId"), []string{"a", "child"})
	same(t, "answers", d.Answers(asked), nil)
}
