//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"whowaits/internal/server/wire"
)

// An absence is a visit whose user answers through the API.
type absence struct {
	visit
	met []string // the ids of the asks so far
}

func leave(t *testing.T, a agent, launch func(installed) *terminal) *absence {
	t.Helper()
	v := &absence{visit: visit{installed: install(t, a)}}
	v.d = v.serve()
	v.term = launch(v.installed)
	return v
}

// nextAsk waits for an answerable ask that has not been met before.
func (v *absence) nextAsk() wire.Ask {
	v.t.Helper()
	row := v.d.await("a new ask that can be answered", func(l wire.Live) bool {
		return l.Ask != nil && l.Ask.Answerable && !slices.Contains(v.met, l.Ask.ID)
	})
	v.id, v.met = row.ID, append(v.met, row.Ask.ID)
	return *row.Ask
}

func (v *absence) provoke(prompt string) wire.Ask {
	v.t.Helper()
	v.term.submit(prompt)
	return v.nextAsk()
}

func (v *absence) send(r wire.AnswerRequest) error {
	_, err := v.d.Answer(v.t.Context(), v.id, r)
	return err
}

func (v *absence) expectStale(ask wire.Ask) {
	v.t.Helper()
	equal(v.t, "the status of a late answer", http.StatusConflict, statusOf(v.send(wire.AnswerRequest{AskID: ask.ID, Decision: "allow"})))
}

// expectNotes waits for the turn's end, checks whether the command ran, and undoes it.
func (v *absence) expectNotes(made bool) {
	v.t.Helper()
	v.d.await("the end of the turn", func(l wire.Live) bool { return l.ID == v.id && (l.Status == "done" || l.Status == "idle") })
	equal(v.t, "whether the command ran", made, os.Remove(filepath.Join(v.project, "notes.txt")) == nil)
}

// awaitResult waits until the agent has stored a tool's result that holds text.
func (v *absence) awaitResult(text string) {
	v.t.Helper()
	eventually(v.t, func() string {
		if all := dump(v.d.api().Messages(v.id)); !strings.Contains(all, text) {
			return "the conversation lacks " + text + ": " + all
		}
		return ""
	})
}

func (v *absence) awaitNoWaiter() {
	v.t.Helper()
	eventually(v.t, func() string {
		left, err := filepath.Glob(filepath.Join(v.data, "hooks", v.name, "*.ask"))
		check(v.t, err)
		return strings.Join(left, " ")
	})
}

// allowAndDeny allows one command across a restart of ours, and denies the same one after it.
func (v *absence) allowAndDeny() {
	v.t.Helper()
	first := v.provoke("Start a notes file [tool]")
	mentions(v.t, first.Detail, "touch notes.txt")
	v.d.Stop(syscall.SIGKILL)
	v.d = v.serve()
	v.d.await("the same ask", func(l wire.Live) bool { return l.Ask != nil && l.Ask.ID == first.ID && l.Ask.Answerable })
	check(v.t, v.send(wire.AnswerRequest{AskID: first.ID, Decision: "allow"}))
	v.expectNotes(true)

	second := v.provoke("Start another [tool]")
	v.expectStale(first)
	check(v.t, v.send(wire.AnswerRequest{AskID: second.ID, Decision: "deny", Message: "Not before Tuesday"}))
	v.expectNotes(false)
	v.awaitResult("Not before Tuesday")
}

// answerInTerminal approves one prompt there, and cancels another.
func (v *absence) answerInTerminal() {
	v.t.Helper()
	for _, key := range []string{"Enter", "Escape"} {
		ask := v.provoke("I will press " + key + " [tool]")
		v.term.awaitText(v.permission)
		v.term.press(key)
		v.expectNotes(key == "Enter")
		v.expectStale(ask)
		v.awaitNoWaiter()
	}
}

func (v *absence) answerQuestion() {
	v.t.Helper()
	ask := v.provoke("Pick a database [ask]")
	equal(v.t, "the first option", "Postgres", ask.Questions[0].Options[0].Label)
	check(v.t, v.send(wire.AnswerRequest{AskID: ask.ID, Decision: "allow", Answers: map[string]wire.Picks{"0": {"A shoebox"}}}))
	v.expectNotes(false)
	v.awaitResult("A shoebox")
}

func TestClaudeIsAnsweredThroughItsHook(t *testing.T) {
	t.Parallel()
	v := leave(t, claude, launchWithHooks)
	v.allowAndDeny()
	v.answerInTerminal()
	v.answerQuestion()

	// The hook leaves while the approved command still runs, which no event reports.
	v.provoke("Take a while [slow]")
	v.term.awaitText(v.permission)
	v.term.press("Enter")
	v.awaitNoWaiter()
	v.d.awaitStatus(v.id, "working")
	v.term.press("Escape")
	v.expectNotes(false)

	ask := v.provoke("Start a last one [tool]")
	check(t, syscall.Kill(v.term.pid, syscall.SIGKILL))
	v.awaitNoWaiter()
	v.expectStale(ask)
}

func TestOpenCodeIsAnsweredThroughItsPlugin(t *testing.T) {
	t.Parallel()
	v := leave(t, opencode, launchWithHooks)
	v.allowAndDeny()
	v.answerInTerminal()
	v.answerQuestion()

	check(t, v.send(wire.AnswerRequest{AskID: v.provoke("Pick again [ask]").ID, Decision: "deny"}))
	v.expectNotes(false)

	// The second command runs unasked.
	check(t, v.send(wire.AnswerRequest{AskID: v.provoke("From now on [tool]").ID, Decision: "allow", OptionID: "always"}))
	v.expectNotes(true)
	v.term.submit("And once more [tool]")
	eventually(t, func() string {
		if _, err := os.Stat(filepath.Join(v.project, "notes.txt")); err != nil {
			return err.Error()
		}
		return ""
	})
}

func TestAHookHidesThePromptOnlyIfTheUserOptsIn(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		agent  agent
		launch func(installed) *terminal
	}{{qwen, launchWithHooks}, {codex, launchCodexWithHooks}} {
		t.Run(tc.agent.name, func(t *testing.T) {
			t.Parallel()
			v := leave(t, tc.agent, tc.launch)
			approveInTerminal := func(prompt string) {
				v.term.submit(prompt)
				v.term.awaitText(v.permission)
				v.term.press("Enter")
				v.term.awaitNoText(v.permission)
			}
			mentions(t, v.cli("setup", v.name, "--hide-prompt", "--yes"), "already set up", "shows no prompt")
			mentions(t, v.cli("doctor"), "hide the terminal's prompt")
			v.allowAndDeny()

			v.d.stop(syscall.SIGTERM)
			approveInTerminal("With no daemon [tool]")
			v.d = v.serve()
			v.expectNotes(true)

			v.cli("setup", v.name, "--hide-prompt=false")
			approveInTerminal("Having opted out [tool]")
			v.expectNotes(true)
		})
	}
}
