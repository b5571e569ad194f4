//go:build e2e

package e2e

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whowaits/e2e/harness"
	"whowaits/internal/server/wire"
)

// Every agent goes through the same hosted session: a turn with an approval, close, load,
// a second session, and kill -9 of the daemon. Its hooks and its transcript tell of all that too.
func TestEveryHostedAgent(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		agent agent
		forks bool
	}{{gemini, false}, {qwen, false}, {opencode, true}, {opencode2, true}, {claude, true}, {codex, true}} {
		t.Run(tc.agent.name, func(t *testing.T) {
			t.Parallel()
			s := stay{installed: installForHosting(t, tc.agent)}
			s.d = s.host()
			bystanders := s.residents()
			s.id = s.create()
			s.awaitOnlyRow("idle")

			s.approveCommand()
			s.awaitHooks()
			s.awaitRecord(toolTurn, toolPrompt)
			s.close()
			s.d.awaitOnlyHistory(s.id)
			equal(t, "the live state after close", []string(nil), s.d.liveState(s.project).texts("sessions.#.sessionId"))

			s.loadPatiently()
			s.awaitOnlyRow("idle")
			s.converse(loadedPrompt)
			s.awaitOnlyRow("done completed")
			both := slices.Concat(toolTurn, plainTurn(loadedPrompt))
			s.awaitRecord(both, toolPrompt, loadedPrompt)

			// The second session keeps the agent's process alive, which must not keep the first.
			other := s.second(tc.forks)
			s.close()
			s.d.awaitAbsence(s.id)
			other.prompt("Think for a long time [hang]")
			other.awaitOnlyRow("working")
			s.checkTimeline("idle", "working", "blocked permission", "working", "done completed", "idle", "gone",
				"idle", "working", "done completed", "idle", "gone")

			s.model.awaitScript("hang")
			s.killDaemon(bystanders)
			// A new daemon says when it has read every file, so no second copy can still be on its way.
			s.d = s.host()
			s.awaitRecord(both, toolPrompt, loadedPrompt)
			s.checkListed(s.id, other.id)
		})
	}
}

// The adapters ask their agents' questions as forms.
func TestHostedAgentsAsk(t *testing.T) {
	t.Parallel()
	const prompt = "Pick a database [ask]"
	for _, a := range []agent{claude, codex} {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			s := stay{installed: install(t, a)}
			s.env = append(s.env, "PATH="+filepath.Dir(s.bin)+":/usr/bin:/bin")
			if a.name == codex.name { // otherwise it asks only in plan mode
				s.write(".codex/config.toml", "features.default_mode_request_user_input = true\n"+s.read(".codex/config.toml"))
			}
			s.d = s.host()
			s.id = s.create()
			results := 0
			ask := func(answer func(requestID string), want string) {
				t.Helper()
				s.prompt(prompt)
				s.awaitOnlyRow("blocked question")
				open := get[*document](s.d, "/session/"+s.id+"/status").Get("pendingInteractions.0")
				equal(t, "the question", `[["Database","Which database should we use?",["Postgres","SQLite"]]]`,
					open.Get("questions.#.[header,question,options.#.label]").Raw)
				answer(open.Get("requestId").Str)
				s.awaitOnlyRow("done completed")
				eventually(t, func() string {
					all := slices.DeleteFunc(s.d.api().Messages(s.id).Messages, func(m wire.Message) bool { return m.Kind != "result" })
					if len(all) <= results || !strings.Contains(all[results].Text, want) {
						return "the agent was not told " + want + ": " + dump(all)
					}
					return ""
				})
				results++
			}
			ask(func(id string) {
				s.d.post("/session/"+s.id+"/permission/"+id, map[string]any{
					"outcome": map[string]string{"outcome": "selected", "optionId": "accept"}, "answers": map[string]string{"0": "SQLite"},
				})
			}, "SQLite")
			ask(func(string) { s.cli("answer", s.id, "Flat files") }, "Flat files")
			ask(func(id string) {
				s.d.post("/api/agents/"+s.id+"/answer", map[string]any{"ask_id": id, "decision": "deny"})
			}, map[string]string{claude.name: "did not answer", codex.name: `"answers":{}`}[a.name])
			if a.name == claude.name {
				s.plan()
				s.clear()
			}
		})
	}
}

// plan has Claude Code plan with another model. Its first plan is sent back, and its second approved.
func (s stay) plan() {
	s.t.Helper()
	const feedback = "Make it shorter [plan]"
	route := "/api/agents/" + s.id
	check(s.t, s.d.Send(s.t.Context(), http.MethodPatch, route+"/settings", []byte(`{"model":"sonnet","mode":"plan"}`), nil))
	s.prompt("Plan the VAT change [plan]")
	first := s.d.awaitStatus(s.id, "blocked permission").Ask
	mentions(s.t, get[*document](s.d, route+"/asks").Get("asks.0.action.plan").Str, "# Plan: per-country VAT\n")
	s.d.post(route+"/answer", map[string]any{"ask_id": first.ID, "decision": "deny", "message": feedback})
	second := s.d.await("the second plan", func(l wire.Live) bool { return l.Ask != nil && l.Ask.ID != first.ID }).Ask
	s.d.post(route+"/answer", map[string]any{"ask_id": second.ID, "decision": "allow"})
	s.awaitOnlyRow("done completed")
	equal(s.t, "the settings", `["sonnet","default"]`, get[*document](s.d, route+"/settings").Get("[model.current,mode.current]").Raw)
	if len(s.model.sentBefore(feedback)) == 0 {
		s.t.Error("the model was not sent the feedback")
	}
}

// clear has Claude Code begin a new conversation, to which the first one's id still leads.
func (s stay) clear() {
	s.t.Helper()
	s.d.markSeen(s.id)
	s.prompt("/clear")
	next := s
	next.id = s.d.await("the new session", func(l wire.Live) bool { return l.ID != s.id && l.Status == "done" }).ID
	s.prompt(otherPrompt)
	s.d.await("the reply", func(l wire.Live) bool { return l.ID == next.id && l.LastWords == "Mock reply to: "+otherPrompt })
	next.awaitOnlyRow("done completed")
	equal(s.t, "what the model was sent before", []string{}, s.model.sentBefore(otherPrompt))
	equal(s.t, "the status of loading the first", http.StatusConflict, s.d.refusal("/session/"+s.id+"/load"))
	s.d.awaitTotals(next.id, harness.Counts{Prompts: 1, Tokens: s.model.spent(otherPrompt)})
	awaitLinks := func() {
		s.t.Helper()
		for from, to := range map[string]string{s.id: next.id, next.id: s.id} {
			eventually(s.t, func() string {
				return difference("the links of "+from, []string{to}, get[*document](s.d, "/api/agents/"+from+"/messages").texts("messages.#.link.session_id"))
			})
		}
	}
	awaitLinks()

	next.close()
	s.d.post("/session/"+s.id+"/load", map[string]any{"cwd": s.project})
	s.converse(loadedPrompt)
	if earlier := s.model.sentBefore(loadedPrompt); len(earlier) == 0 || slices.Contains(earlier, otherPrompt) {
		s.t.Errorf("the first session went on from %q", earlier)
	}
	s.cli("reindex")
	awaitLinks()
}
