package daemon

import (
	"fmt"
	"strings"
	"testing"

	"whowaits/internal/server/wire"
)

func TestAHostedSessionIsAnsweredLikeAnyOther(t *testing.T) {
	t.Parallel()
	r := newHostRig(t)
	s := r.thread()
	r.await(s.id, "idle")
	post := func(route, format string, args ...any) string {
		return r.do("POST", "/api/agents/"+s.id+route, fmt.Sprintf(format, args...)).refusal()
	}
	asks := func(prompt string) *wire.Ask {
		equal(t, "reply", post("/reply", `{"text":%q}`, prompt), "200 ")
		return r.await(s.id, "blocked").Ask
	}

	ask := asks("Test it [permission]")
	equal(t, "ask", []any{ask.Answerable, ask.Detail, ask.Options[1]}, []any{true, "npm test", wire.AskOption{ID: "reject", Label: "Reject", Decision: "deny"}})
	equal(t, "reply to a dialog", post("/reply", `{"text":"yes"}`), "409 dialog_open")
	equal(t, "allow", post("/answer", `{"ask_id":%q,"decision":"allow"}`, ask.ID), "200 ")
	equal(t, "again", post("/answer", `{"ask_id":%q,"decision":"deny"}`, ask.ID), "409 stale_ask")
	r.await(s.id, "done")

	ask = asks("Again [permission]")
	s.post(200, "/permission/"+ask.ID, `{"outcome":{"outcome":"selected","optionId":"reject"}}`)
	equal(t, "after a vote", post("/answer", `{"ask_id":%q,"decision":"allow"}`, ask.ID), "409 stale_ask")
	r.await(s.id, "done")

	ask = asks("Pick [question]")
	equal(t, "answer", post("/answer", `{"ask_id":%q,"decision":"allow","answers":{"Which colour?":"Blue"}}`, ask.ID), "200 ")
	if words := r.await(s.id, "done").LastWords; !strings.Contains(words, "Told Blue") {
		t.Errorf("the agent says %q", words)
	}

	var record []string
	for _, act := range r.rig.api().Acts(s.id).Answers {
		record = append(record, act.Device+" "+act.Decision+" "+act.Text)
	}
	equal(t, "record", record, []string{
		"admin token allow Blue", "admin token reply Pick [question]", "admin token deny Reject",
		"admin token reply Again [permission]", "admin token allow Allow", "admin token reply Test it [permission]",
	})
}

func TestAHostedAskIsAnsweredWhileTheDatabaseIsBlocked(t *testing.T) {
	t.Parallel()
	r := newHostRig(t)
	s := r.thread()
	r.await(s.id, "idle")
	defer r.blockDatabase()()
	s.say("Test it [permission]")
	ask := r.await(s.id, "blocked").Ask
	equal(t, "allow", r.do("POST", "/api/agents/"+s.id+"/answer", fmt.Sprintf(`{"ask_id":%q,"decision":"allow"}`, ask.ID)).Status, 200)
	r.await(s.id, "done")
}
