package codex

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent/codex/codextest"
	"whowaits/internal/session"
)

// awaitAsks skips reports until thread a has asks with these summaries.
func (p *feedProbe) awaitAsks(summaries ...string) []session.Ask {
	p.t.Helper()
	for got := []string{}; ; {
		select {
		case report := <-p.reports:
			got = got[:0]
			for _, ask := range report.all[0].Asks {
				got = append(got, ask.Summary)
			}
			if slices.Equal(got, summaries) {
				return report.all[0].Asks
			}
		case <-time.After(30 * time.Second):
			p.t.Fatalf("the asks are %q, want %q", got, summaries)
		}
	}
}

func (p *feedProbe) answer(a session.Answer, want error) {
	p.t.Helper()
	if err := p.Feed.(session.Answerer).Answer(p.t.Context(), session.Observation{SessionID: "a"}, a); !errors.Is(err, want) {
		p.t.Fatalf("answer to %q: got %v, want %v", a.Ask.Summary, err, want)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func askToRun(d *codextest.Daemon, thread, command string) int {
	return d.Ask(thread, commandApproval, object{"command": "/bin/bash -lc '" + command + "'", "cwd": "/shop", "startedAtMs": 1000})
}

// sent returns the inputs of the requests with this method.
func sent(d *codextest.Daemon, method string) []string { return params(d, method, "input.0.text") }

func TestALastingChoiceSaysWhatItAllows(t *testing.T) {
	const rule = `{"acceptWithExecpolicyAmendment":{"execpolicy_amendment":["node","-e","a b"]}}`
	ask := func(decisions string) (r *request, labels []string) {
		r = newRequest(notice{method: commandApproval, params: gjson.Parse(`{"command":"node","availableDecisions":[` + decisions + `]}`)}, "/h/default.rules")
		for _, choice := range r.ask.Choices {
			labels = append(labels, choice.Label)
		}
		return r, labels
	}
	r, labels := ask(`"accept",` + rule)
	same(t, "labels", labels, []string{
		"Allow", "Allow this exact command in this folder for the rest of this session (not saved)",
		"Always allow commands that start with `node -e \"a b\"`, outside the sandbox and in every project (saved in /h/default.rules)", "Deny",
	})
	same(t, "the decision", r.result(&session.Answer{Allow: true, Choice: r.ask.Choices[2]})["decision"], gjson.Parse(rule).Value())
	_, labels = ask(`"accept","cancel"`)
	same(t, "labels where nothing lasts", labels, []string{"Allow", "Deny"})
}

func TestParallelAndSubagentAsksAreAnsweredApart(t *testing.T) {
	d, p := watchThread(t)
	d.Describe("child", object{"parentThreadId": "a", "agentNickname": "Ada"})
	first, second, third := askToRun(d, "a", "make"), askToRun(d, "a", "make"), askToRun(d, "child", "ls")
	asks := p.awaitAsks("Run: make", "Run: make", "Run: ls")
	same(t, "details", []string{asks[0].Detail, asks[0].Subagent, asks[2].Subagent}, []string{"/bin/bash -lc 'make'\n\nFolder: /shop", "", "Ada"})

	p.answer(session.Answer{Ask: asks[1], Allow: true, Choice: asks[1].Choices[1]}, nil)
	p.answer(session.Answer{Ask: asks[1], Allow: true}, session.ErrStaleAsk)
	p.answer(session.Answer{Ask: asks[2], Message: "Not there"}, nil)
	d.Settle(first)
	p.answer(session.Answer{Ask: asks[0], Allow: true}, session.ErrStaleAsk)
	p.awaitAsks()
	same(t, "answers", [][]string{d.Answers(first), d.Answers(second), d.Answers(third)},
		[][]string{nil, {`{"decision":"acceptForSession"}`}, {`{"decision":"decline"}`}})
	same(t, "the reason", sent(d, "turn/steer"), []string{"Not there"})
	for deadline := time.Now().Add(30 * time.Second); d.Subscriptions() > 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still subscribed after the wait, which keeps a thread loaded")
		}
	}
}

func TestAnAskOutlastsItsConnectionUnanswered(t *testing.T) {
	d, p := watchThread(t)
	id := askToRun(d, "a", "make")
	before := p.awaitAsks("Run: make")
	d.Disconnect()
	same(t, "the ask", p.awaitAsks("Run: make"), before)
	same(t, "answers", d.Answers(id), nil)
	p.answer(session.Answer{Ask: before[0], Allow: true, Choice: allowOnce}, nil)
	same(t, "answers", d.Answers(id), []string{`{"decision":"accept"}`})
}

func TestOnlyWhatCanBeReadIsOffered(t *testing.T) {
	d, p := watchThread(t)
	d.Ask("a", changeApproval, object{"itemId": "missing"})
	d.Ask("a", "item/permissions/requestApproval", nil)
	d.Ask("a", userInput, object{"questions": []object{{"id": "key", "question": "Password?", "isSecret": true}}})
	askToRun(d, "a", strings.Repeat("x", session.MaxAskDetail))
	d.AddItem("a", object{"type": "fileChange", "id": "patch", "changes": []object{
		{"path": "new.txt", "kind": object{"type": "add"}, "diff": "one\ntwo\n"},
		{"path": "old.txt", "kind": object{"type": "update", "move_path": "older.txt"}, "diff": "@@ -1 +1 @@\n-a\n+b\n"},
	}})
	d.Ask("a", changeApproval, object{"itemId": "patch", "grantRoot": "/etc"})
	same(t, "the diff", p.awaitAsks("Edit: new.txt, old.txt")[0].Detail,
		"add new.txt\n+one\n+two\n\nupdate old.txt, and move it to older.txt\n@@ -1 +1 @@\n-a\n+b\n\nAlso allows writes under: /etc")
}

func TestQuestionsAreAnsweredByTheirIDs(t *testing.T) {
	d, p := watchThread(t)
	id := d.Ask("a", userInput, object{"questions": []object{
		{"id": "db", "question": "Which?", "options": []object{{"label": "SQLite"}}}, {"id": "why", "question": "Why?"},
	}})
	p.answer(session.Answer{Ask: p.awaitAsks("Which?")[0], Allow: true, Picks: [][]string{{"SQLite"}, {"Small"}}}, nil)
	same(t, "answers", d.Answers(id), []string{`{"answers":{"db":{"answers":["SQLite"]},"why":{"answers":["Small"]}}}`})
}

func TestAReplyNeedsALoadedThreadWithNoDialog(t *testing.T) {
	d, p := watchThread(t)
	reply := func(text string, want error) {
		t.Helper()
		if err := p.Feed.(session.Replier).Reply(t.Context(), session.Observation{SessionID: "a"}, text); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", text, err, want)
		}
	}
	id := askToRun(d, "a", "make")
	reply("too soon", session.ErrDialogOpen)
	d.Settle(id)
	reply("go on", nil)
	d.Send(statusChanged("a", unloadedStatus))
	reply("too late", errUnloaded)
	same(t, "turns", sent(d, "turn/start"), []string{"go on"})
}

func FuzzRequest(f *testing.F) {
	f.Add(commandApproval, `{"command":"ls\u0000","availableDecisions":["accept"],"networkApprovalContext":{"host":"a"}}`)
	f.Add(changeApproval, `{"changes":[{"path":"a","kind":{"type":"delete"},"diff":"b"}]}`)
	f.Add(userInput, `{"questions":[{"id":"a","question":"b","options":[7]}]}`)
	f.Fuzz(func(t *testing.T, method, params string) {
		r := newRequest(notice{method: method, params: gjson.Parse(params), id: "0"}, "default.rules")
		if method == changeApproval {
			r.showChanges(r.params.Get("changes"))
		}
		if r.answerable() && (session.Clean(r.ask.Detail) != r.ask.Detail || len(r.ask.Choices)+len(r.ask.Questions) == 0) {
			t.Errorf("a useless ask: %+v", r.ask)
		}
		if result := r.result(&session.Answer{Choice: allowOnce}); method != userInput && result["decision"] != deny.ID {
			t.Errorf("a denial gives %v", result)
		}
	})
}
