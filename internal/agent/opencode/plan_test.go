package opencode

import (
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestOnlyAYesApprovesAPlan(t *testing.T) {
	home := agenttest.NewHome(t)
	home.Write("plans/vat.md", "# VAT\n")
	ask := func(worktree string) agent.Event {
		question := row{"question": "Plan at plans/vat.md is complete. Would you like to switch to the build agent and start implementing?", "custom": false}
		payload := row{"type": "question.asked", "worktree": worktree, "properties": row{"id": "q", "sessionID": "s", "questions": []row{question}}}
		return translate(gjson.Parse(agenttest.Line(payload)), &agent.Caller{})
	}
	approval, refusal := questionReply("q", [][]string{{"Yes"}}), questionReply("q", nil)

	plan := ask(home.Dir)
	agenttest.Equal(t, "the plan", []any{plan.Request.Reason, plan.Offer.Action.Plan}, []any{session.Permission, "# VAT\n"})
	agenttest.Equal[any](t, "an approval", plan.Offer.Reply(session.Answer{Allow: true}), approval)
	agenttest.Equal(t, "feedback", agenttest.Line(plan.Offer.Reply(session.Answer{Message: "Shorter"})),
		`{"request":"q","url":"/question/q/reject","body":{},"feedback":"Shorter"}`+"\n")

	for _, worktree := range []string{"", t.TempDir()} { // an earlier plugin, and a plan that was never written
		question := ask(worktree)
		agenttest.Equal(t, "the reason", question.Request.Reason, session.Question)
		agenttest.Equal[any](t, "a yes", question.Offer.Reply(session.Answer{Allow: true, Picks: [][]string{{"Yes"}}}), approval)
		agenttest.Equal[any](t, "other words", question.Offer.Reply(session.Answer{Allow: true, Picks: [][]string{{"Not yet"}}}), refusal)
	}
}
