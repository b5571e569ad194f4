//go:build e2e

package e2e

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/server/wire"
)

const (
	toolPrompt   = "Start a notes file [tool]"
	loadedPrompt = "Carry on after the load"
	otherPrompt  = "Try another way"
)

// toolTurn is the conversation of toolPrompt.
var toolTurn = []string{"prompt " + toolPrompt, "reply I will use a tool.", "call", "result", "reply The tool call is finished."}

func plainTurn(prompt string) []string {
	return []string{"prompt " + prompt, "reply Mock reply to: " + prompt}
}

// A stay is one session of an agent that our daemon hosts.
type stay struct {
	installed
	d  daemon
	id string
}

func (s stay) create() (id string) {
	s.t.Helper()
	return s.d.post("/session", map[string]any{"agent": s.name, "sessionScope": "thread"}).Get("sessionId").Str
}

func (s stay) prompt(text string) {
	s.t.Helper()
	s.d.post("/session/"+s.id+"/prompt", map[string]any{"prompt": []any{map[string]string{"type": "text", "text": text}}})
}

func (s stay) converse(text string) {
	s.t.Helper()
	s.prompt(text)
	s.d.await("the reply to "+text, func(l wire.Live) bool {
		return l.ID == s.id && l.Status == "done" && l.LastWords == "Mock reply to: "+text
	})
}

// close ends the session, whose result would stay in the live view if nobody had seen it.
func (s stay) close() {
	s.t.Helper()
	s.d.markSeen(s.id)
	s.d.awaitStatus(s.id, "idle")
	check(s.t, s.d.Delete(s.t.Context(), "/session/"+s.id))
}

// awaitOnlyRow waits for a status, and checks that no other source has made a row of its own.
func (s stay) awaitOnlyRow(status string) {
	s.t.Helper()
	s.d.awaitStatus(s.id, status)
	var rows [][]string
	for _, l := range s.d.live() {
		rows = append(rows, []string{l.ID, l.Client, l.Directory, l.Source})
	}
	equal(s.t, "the live view while "+status, [][]string{{s.id, s.name, s.project, "host"}}, rows)
}

func (s stay) approveCommand() {
	s.t.Helper()
	notes := filepath.Join(s.project, "notes.txt")
	s.prompt(toolPrompt)
	s.awaitOnlyRow("blocked permission")
	awaitAsk(s.d, s.id, "touch notes.txt")
	if _, err := os.Stat(notes); err == nil {
		s.t.Error("the command ran before it was approved")
	}

	ask := get[*document](s.d, "/session/"+s.id+"/status").Get("pendingInteractions.0")
	s.d.post("/session/"+s.id+"/permission/"+ask.Get("requestId").Str, map[string]any{
		"outcome": map[string]string{"outcome": "selected", "optionId": ask.Get(`options.#(kind=="allow_once").optionId`).Str},
	})
	s.awaitOnlyRow("done completed")
	check(s.t, os.Remove(notes))
}

// awaitHooks waits for a trace of our hooks. Without them, one row would prove little.
func (s stay) awaitHooks() {
	s.t.Helper()
	eventually(s.t, func() string {
		if notes, _ := filepath.Glob(filepath.Join(s.data, "hooks", s.name, "*.json")); len(notes) == 0 {
			return "our hooks have left nothing"
		}
		return ""
	})
}

// second has a turn in another session, which is a branch of this one if the agent forks.
func (s stay) second(forks bool) stay {
	s.t.Helper()
	other, branch := s, "/session/"+s.id+"/branch"
	if forks {
		other.id = s.d.post(branch, map[string]any{"name": "Fork"}).Get("sessionId").Str
	} else {
		equal(s.t, "the status of a branch", http.StatusBadRequest, s.d.refusal(branch))
		other.id = s.create()
	}
	other.converse(otherPrompt)
	if record := other.awaitRecord(plainTurn(otherPrompt), otherPrompt); forks {
		equal(s.t, "the branch's origin", &s.id, record.ForkedFrom)
		equal(s.t, "the branch's title", "Fork(1)", record.Title)
	}
	return other
}

// killDaemon is kill -9 of the daemon alone. All that it started has to end.
func (s stay) killDaemon(bystanders []string) {
	s.t.Helper()
	started := func() []string {
		return slices.DeleteFunc(s.residents(), func(p string) bool { return slices.Contains(bystanders, p) })
	}
	if len(started()) == 0 {
		s.t.Fatal("found no process of the agent")
	}
	s.d.Stop(syscall.SIGKILL)
	eventually(s.t, func() string {
		if left := started(); len(left) > 0 {
			return "these outlive the daemon:\n" + strings.Join(left, "\n")
		}
		return ""
	})
}

// awaitRecord waits until History has these messages, and the totals of these prompts. Only
// the agent's transcript has the right tokens, so by then it has been read as well.
func (s stay) awaitRecord(want []string, prompts ...string) wire.Session {
	s.t.Helper()
	counts := harness.Counts{Prompts: len(prompts), Tokens: s.model.spent(prompts...)}
	if slices.Contains(prompts, toolPrompt) {
		counts.Calls = 1
	}
	record := s.d.awaitTotals(s.id, counts)
	eventually(s.t, func() string {
		var got []string
		for _, m := range s.d.api().Messages(s.id).Messages {
			switch {
			case m.Inherited:
			case m.Kind == "call" || m.Kind == "result":
				got = append(got, m.Kind)
			default:
				got = append(got, m.Kind+" "+strings.TrimSpace(m.Text))
			}
		}
		return difference("the conversation of "+s.id, want, got)
	})
	return record
}

// checkTimeline wants every entry: of a session that we host, we see each turn begin.
func (s stay) checkTimeline(want ...string) {
	s.t.Helper()
	var got []string
	for _, e := range s.d.awaitTimeline(s.id, slices.DeleteFunc(slices.Clone(want), func(l string) bool { return l == "working" })...) {
		got = append(got, label(e.To, e.Reason, e.Outcome))
	}
	equal(s.t, "the timeline", want, got)
}

// checkListed checks that History, the timeline and the workspace know these sessions and no other.
func (s stay) checkListed(ids ...string) {
	s.t.Helper()
	slices.Sort(ids)
	history := get[*document](s.d, "/api/agents")
	equal(s.t, "running sessions", []string(nil), history.texts("running.#.id"))
	equal(s.t, "History", ids, history.texts("sessions.#.id"))
	equal(s.t, "the timeline's sessions", ids, slices.Compact(get[*document](s.d, "/api/timeline?limit=500").texts("entries.#.session_id")))
	equal(s.t, "the catalog", ids, s.d.catalog(s.project).texts("sessions.#.sessionId"))
}

// loadPatiently loads the session. For Gemini CLI that may take longer than the typed client waits.
func (s stay) loadPatiently() {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute+patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.d.URL+"/session/"+s.id+"/load", strings.NewReader(dump(map[string]any{"cwd": s.project})))
	check(s.t, err)
	request.Header.Set("Authorization", "Bearer "+s.d.Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	check(s.t, err)
	check(s.t, response.Body.Close())
	equal(s.t, "the status of the load", http.StatusOK, response.StatusCode)
}
