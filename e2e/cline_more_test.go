//go:build e2e && more

package e2e

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"whowaits/internal/server/wire"
)

// The first launch runs its session itself, so only its terminal leads to it.
func TestClineOutsideItsHubIsTypedInto(t *testing.T) {
	t.Parallel()
	v := newTypist(install(t, cline), " --auto-approve false")
	for _, text := range []string{"exit", "!touch notes.txt", "see @cart", "one\ntwo", "1\n2\n3\n4\n5\n6 and the rest"} {
		check(t, v.replyWhenIdle(text))
		v.expect(text)
		v.awaitAnswerTo(text[:1])
	}
	equal(t, "a command", "not_a_prompt", codeOf(v.replyWhenIdle("/new")))

	check(t, v.replyWhenIdle("Start a notes file [tool]"))
	away := &absence{visit: v.visit}
	ask := away.nextAsk()
	equal(t, "a reply at the dialog", "dialog_open", codeOf(v.reply("y")))
	check(t, away.send(wire.AnswerRequest{AskID: ask.ID, Decision: "allow"}))
	away.expectNotes(true)
	check(t, v.replyWhenIdle("Start a second [tool]"))
	check(t, away.send(wire.AnswerRequest{AskID: away.nextAsk().ID, Decision: "deny"}))
	away.expectNotes(false)
	check(t, v.replyWhenIdle("Start two [twotools]"))
	v.d.awaitStatus(v.id, "blocked permission")
	v.term.awaitText(v.permission)
	v.cli("stop", v.id)
	v.d.await("the end of the turn", func(l wire.Live) bool { return l.ID == v.id && (l.Status == "done" || l.Status == "idle") })

	check(t, v.replyWhenIdle("Pick a database [ask]"))
	v.d.awaitStatus(v.id, "blocked question")
	v.term.awaitText("Type a response")
	v.term.press("Enter")
	v.d.awaitStatus(v.id, "done completed")

	check(t, v.replyWhenIdle("Think for a long time [hang]"))
	v.term.awaitText("Let me think")
	v.cli("stop", v.id)
	v.d.awaitStatus(v.id, "idle cancelled")

	check(t, v.replyWhenIdle("Fail [error]"))
	v.d.awaitStatus(v.id, "done error")
	v.d.markSeen(v.id)

	// A change of mode closes the session, just as /new does, and its next prompt opens it again.
	v.term.press("Tab")
	v.term.awaitText("Plan something")
	v.term.press("Tab")
	v.term.awaitText("Ask anything")
	v.d.awaitAbsence(v.id)
	v.term.submit("Start another [tool]")
	v.d.awaitStatus(v.id, "blocked permission")
	v.term.kill()
	v.d.awaitStatus(v.id, "done vanished")
}

// A resumed session keeps the pid of the process that began it.
func TestClineIsResumedOutsideAndInsideItsHub(t *testing.T) {
	t.Parallel()
	v := leave(t, cline, launchAsItIs)
	v.beginTurn("agent")
	v.model.release()
	v.follow("end of turn", "done completed")
	for _, inHub := range []bool{false, true} {
		v.d.markSeen(v.id)
		v.term.kill()
		v.d.awaitOnlyHistory(v.id)
		if inHub {
			v.mustRun(v.bin, "hub", "start")
		} else {
			killClineHub(v.installed)
		}
		v.term = v.openTerminal("PATH="+filepath.Dir(v.bin)+":/usr/bin:/bin", binary, "resume", v.id, "--data", v.data)
		v.term.awaitText(heldReply)
		v.term.awaitText(v.ready)
		v.term.submit("Back again " + dump(inHub))
		v.follow("resumed turn", "done completed")
		v.d.stop(syscall.SIGTERM)
		v.d = v.serve()
		v.d.await("the session in its pane", func(l wire.Live) bool { return l.ID == v.id && slices.Contains(l.Can, "screen") })
	}
	v.term.submit("Think for a long time [hang]")
	v.follow("prompt", "working")
	v.term.kill()
	v.follow("kill -9", "done vanished")
}

func TestClineAsksOutlastOurRestart(t *testing.T) {
	t.Parallel()
	v := leave(t, cline, launchInClineHub)
	first := v.provoke("Start a notes file [tool]")
	v.d.Stop(syscall.SIGKILL)
	v.d = v.serve()
	v.d.await("the same ask", func(l wire.Live) bool { return l.Ask != nil && l.Ask.ID == first.ID && l.Ask.Answerable })
	check(t, v.send(wire.AnswerRequest{AskID: first.ID, Decision: "deny", Message: "Not before Tuesday"}))
	v.expectNotes(false)
	v.awaitResult("Not before Tuesday")

	// A key at the answered dialog only closes it, and does not answer the next ask.
	v.cli("reply", v.id, "Start another [tool]")
	second := v.nextAsk()
	v.term.awaitText("Start another")
	v.term.press("y")
	v.term.press("n")
	v.expectNotes(false)
	v.expectStale(second)

	v.provoke("Start a last one [tool]")
	killClineHub(v.installed)
	v.follow("kill -9 of the hub", "done vanished")
}

func TestClineStartsInTmux(t *testing.T) {
	t.Parallel()
	c := install(t, cline)
	c.env = append(c.env, "PATH="+filepath.Dir(c.bin)+":/usr/bin:/bin", "TMUX_TMPDIR="+c.tmp)
	t.Cleanup(func() { c.run("tmux", "kill-server") })
	d := c.serve()
	for prompt, want := range map[string]string{"version": "done completed", "--config=elsewhere [tool]": "blocked permission"} {
		var started wire.NewSession
		r := c.run(binary, "new", "--data", c.data, "--json", "--trust", "--client", c.name, "--mode", "ask", "--model", "gpt-5", "--", prompt)
		if json.Unmarshal([]byte(r.stdout), &started) != nil {
			t.Fatalf("whowaits new: %+v", r)
		}
		row := d.await(want+" in a window of ours", func(l wire.Live) bool {
			return strings.HasPrefix(want, l.Status) && slices.Contains(l.Can, "close")
		})
		eventually(t, func() string { return difference("the prompts", []string{prompt}, d.prompts(row.ID)) })
		mentions(t, c.mustRun("tmux", "capture-pane", "-p"), "Auto-approve all disabled")
		d.markSeen(row.ID)
		check(t, d.Send(t.Context(), "POST", "/api/agents/"+row.ID+"/close", nil, nil))
		eventually(t, func() string {
			return difference("a closable session", false, slices.ContainsFunc(d.live(), func(l wire.Live) bool { return slices.Contains(l.Can, "close") }))
		})
	}
}

func TestClineIsHosted(t *testing.T) {
	t.Parallel()
	s := stay{installed: install(t, cline)}
	s.env = append(s.env, "PATH="+filepath.Dir(s.bin)+":/usr/bin:/bin")
	s.env = append(s.env, "CLINE_PROVIDER=openai-compatible", "CLINE_MODEL="+clineModel, "CLINE_API_KEY=mock")
	s.d = s.host()
	s.id = s.create()
	s.awaitOnlyRow("idle")
	s.approveCommand()
	s.awaitRecord(toolTurn, toolPrompt)
	s.close()
	s.d.awaitOnlyHistory(s.id)

	s.loadPatiently()
	s.converse(loadedPrompt)
	s.awaitRecord(slices.Concat(toolTurn, plainTurn(loadedPrompt)), toolPrompt, loadedPrompt)

	// The second session keeps the agent's process alive, which must not keep the first.
	s.second(false)
	s.close()
	s.d.awaitAbsence(s.id)
}
