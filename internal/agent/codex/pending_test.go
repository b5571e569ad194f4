package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent/codex/codextest"
	"whowaits/internal/session"
)

// watchRollout is watchThread for a thread with a rollout, to which record adds an event.
func watchRollout(t *testing.T) (d *codextest.Daemon, p *feedProbe, record func(payload string)) {
	t.Helper()
	t.Parallel()
	home := t.TempDir()
	rollout, err := os.Create(filepath.Join(home, "rollout.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = rollout.Close() })
	d, p = codextest.Start(t, home), runSocketFeed(t, home)
	p.expect("rebuild:")
	d.Send(threadStarted("a", fmt.Sprintf(`,"path":%q,"model":"sol"`, rollout.Name())))
	p.expect("update: a idle")
	d.Send(statusChanged("a", activeStatus))
	p.expect("update: a working")
	return d, p, func(payload string) {
		_, _ = fmt.Fprintf(rollout, `{"timestamp":%q,"type":"event_msg","payload":%s}`+"\n", time.Now().Format(time.RFC3339Nano), payload)
	}
}

// params returns one parameter of each request with this method.
func params(d *codextest.Daemon, method, name string) (values []string) {
	for _, request := range d.Requests() {
		if gjson.Get(request, "method").Str == method {
			values = append(values, gjson.Get(request, "params."+name).String())
		}
	}
	return values
}

func TestAPlanWaitsForOneAnswer(t *testing.T) {
	d, p, record := watchRollout(t)
	propose := func(id string) session.Ask {
		t.Helper()
		d.Send(statusChanged("a", activeStatus))
		record(`{"type":"item_completed","item":{"type":"Plan","id":"` + id + `","text":"# ` + id + `\n\n1. Do it"}}`)
		d.Send(statusChanged("a", idleStatus))
		return p.awaitAsks("Plan: # " + id + " 1. Do it")[0]
	}
	first := propose("first")
	same(t, "the plan", first.Action.Plan, "# first\n\n1. Do it")
	p.answer(session.Answer{Ask: first, Message: "Shorter"}, nil)
	p.answer(session.Answer{Ask: first, Allow: true}, session.ErrStaleAsk)

	p.answer(session.Answer{Ask: propose("dismissed")}, nil)
	p.expect("update: a idle undated")

	overtaken := propose("overtaken")
	record(`{"type":"task_started"}`)
	p.answer(session.Answer{Ask: overtaken, Allow: true}, session.ErrStaleAsk)

	p.answer(session.Answer{Ask: propose("configured"), Allow: true}, nil)
	record(`{"type":"thread_settings_applied","thread_settings":{"approval_policy":"never","collaboration_mode":{"mode":"default","settings":{"reasoning_effort":"low"}}}}`)
	p.answer(session.Answer{Ask: propose("chosen"), Allow: true}, nil)
	same(t, "turns", sent(d, "turn/start"), []string{"Shorter", "Implement the plan.", "Implement the plan."})
	same(t, "modes", params(d, "turn/start", "collaborationMode"), []string{
		"", `{"mode":"default","settings":{"model":"sol","reasoning_effort":"high"}}`, `{"mode":"default","settings":{"model":"sol","reasoning_effort":"low"}}`,
	})
}

func TestAnAsideIsAnsweredInItsTurn(t *testing.T) {
	d, p, record := watchRollout(t)
	ask := func(id string) session.Ask {
		t.Helper()
		record(`{"type":"item_completed","turn_id":"turn","item":{"type":"AgentMessage","id":"` + id +
			`","questions":[{"title":"` + id + `?","options":["SQLite"]},{"title":"Why?"}]}}`)
		return p.awaitAsks(id + "?")[0]
	}
	first := ask("db")
	p.answer(session.Answer{Ask: first, Allow: true, Picks: [][]string{{"SQLite"}, {"Small"}}}, nil)
	p.answer(session.Answer{Ask: first}, session.ErrStaleAsk)
	inTerminal := ask("cache")
	record(`{"type":"item_completed","item":{"type":"UserMessage"}}`)
	p.answer(session.Answer{Ask: inTerminal}, session.ErrStaleAsk)
	same(t, "messages", sent(d, "turn/steer"), []string{"<send_user_message_question_reply>\n" +
		`[{"answer":"SQLite","question":"db?","questionItemId":"[\"request_user_input_async\",\"db\",0]"},` +
		`{"answer":"Small","question":"Why?","questionItemId":"[\"request_user_input_async\",\"db\",1]"}]` + "\n</send_user_message_question_reply>"})

	d.Refuse("turn/steer", 1)
	p.answer(session.Answer{Ask: ask("late")}, session.ErrStaleAsk)
}
