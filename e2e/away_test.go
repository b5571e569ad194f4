//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"whowaits/internal/server/wire"
)

// launchOutsideTmux hides the test's terminal from the agent, which leaves hooks as the only way to steer it.
func launchOutsideTmux(in installed) *terminal {
	in.setUp()
	term := in.openTerminal("-u", "TMUX", "-u", "TMUX_PANE", in.bin)
	term.awaitText(in.ready)
	return term
}

// awaitListening waits until the finished turn waits for a reply, and shows these last words.
func (v *absence) awaitListening(words string) wire.Live {
	v.t.Helper()
	return v.d.await("a finished turn that takes a reply and says "+words, func(l wire.Live) bool {
		return l.Status == "done" && l.Outcome == "completed" && slices.Contains(l.Can, "reply") && strings.Contains(l.LastWords, words)
	})
}

// awaitLetGo waits until Claude Code is back at its prompt, and the row takes no reply.
func (v *absence) awaitLetGo() {
	v.t.Helper()
	eventually(v.t, func() string {
		file, _ := os.ReadFile(filepath.Join(v.home, ".claude", "sessions", fmt.Sprint(v.term.pid, ".json")))
		if !strings.Contains(string(file), `"status":"idle"`) {
			return "Claude Code is not idle: " + string(file)
		}
		return ""
	})
	v.awaitNoWaiter()
}

func (v *absence) reply(text string) {
	v.t.Helper()
	_, err := v.d.Reply(v.t.Context(), v.id, wire.ReplyRequest{Text: text})
	check(v.t, err)
}

func (v *absence) choose(ask wire.Ask, option string) {
	v.t.Helper()
	check(v.t, v.send(wire.AnswerRequest{AskID: ask.ID, Decision: "allow", OptionID: option}))
}

func (v *absence) stop() {
	v.t.Helper()
	v.d.await("a row that can be stopped", func(l wire.Live) bool { return slices.Contains(l.Can, "stop") })
	check(v.t, v.d.Post(v.t.Context(), "/api/agents/"+v.id+"/stop", "", nil))
}

func TestClaudeOutsideTmuxIsSteeredThroughItsHooks(t *testing.T) {
	t.Parallel()
	v := leave(t, claude, launchOutsideTmux)
	v.allowForGood()
	v.stopTurns()
	v.decidePlans()
	mentions(t, v.cli("away"), "Away mode is off.")
	mentions(t, v.cli("away", "on", "30m"), "Away mode is on until")
	v.replyTurnAfterTurn()
	v.stopARunaway()
	v.letGo()
}

func (v *absence) replyTurnAfterTurn() {
	second := "- second $HOME `id`\n" + strings.Repeat("Long. ", 20) + "The end"
	v.term.submit("The first")
	v.awaitListening("The first")
	v.reply(second)
	v.awaitListening("Long.")
	v.reply("A third [held]")
	v.d.awaitStatus(v.id, "working")
	v.d.await("a running turn that can take a reply", func(l wire.Live) bool { return slices.Contains(l.Can, "reply") })
	_, err := v.d.Reply(v.t.Context(), v.id, wire.ReplyRequest{Text: "Queued", Queue: true})
	check(v.t, err)
	v.model.release()
	finished := v.awaitListening("Queued")

	// Neither Esc nor the records that Claude Code then writes are another end of the turn.
	v.term.press("Escape")
	v.awaitLetGo()
	eventually(v.t, func() string {
		prompts := v.d.prompts(v.id)
		return difference("the last prompts", []string{"The first", second, "A third [held]", "Queued"}, prompts[max(len(prompts)-4, 0):])
	})
	after := v.d.await("no way to reply", func(l wire.Live) bool { return !slices.Contains(l.Can, "reply") })
	equal(v.t, "the row after Esc", []any{"done", "completed", finished.Since}, []any{after.Status, after.Outcome, after.Since})
}

// stopARunaway stops a turn that a reply began, while the first of its three calls runs. That call then fails.
func (v *absence) stopARunaway() {
	v.write("../shop/package.json", `{"scripts":{"test":"echo >> runs; until [ -e go ]; do sleep 0.1; done; false"}}`)
	v.term.submit("Wait for me")
	v.awaitListening("Wait for me")
	v.reply("Run away [test]")
	eventually(v.t, func() string {
		if _, err := os.Stat(filepath.Join(v.project, "runs")); err != nil {
			return err.Error()
		}
		return ""
	})
	v.stop()
	v.write("../shop/go", "")
	v.term.awaitText("Stopped by the user through whowaits")
	v.awaitLetGo()
	v.d.await("a cancelled turn", func(l wire.Live) bool { return l.Status != "working" && l.Outcome == "cancelled" })
	equal(v.t, "the runs", "\n", v.read("../shop/runs"))
}

func (v *absence) letGo() {
	v.term.submit("Wait again")
	v.awaitListening("Wait again")
	v.term.submit("Typed while it waits")
	v.awaitListening("Typed while it waits")
	v.d.Stop(syscall.SIGKILL)
	v.awaitLetGo()

	v.d = v.serve()
	v.term.submit("The last one")
	v.awaitListening("The last one")
	mentions(v.t, v.cli("away", "off"), "Away mode is off.")
	v.awaitLetGo()
}

// allowForGood has Claude Code keep a rule, by which the same command then runs unasked.
func (v *absence) allowForGood() {
	v.choose(v.provoke("Run the tests [test]"), "") // once
	ask := v.nextAsk()
	equal(v.t, "the lasting choice", wire.AskOption{
		ID: "always", Decision: "allow", Lasting: true,
		Label: "Always allow commands that match “npm test *”, saved in the project's .claude/settings.local.json",
	}, ask.Options[1])
	v.choose(ask, "always")
	v.d.awaitStatus(v.id, "done completed")
	mentions(v.t, v.read("../shop/.claude/settings.local.json"), `"Bash(npm test *)"`)
}

func (v *absence) stopTurns() {
	v.provoke("Stop at this [tool]")
	v.stop()
	v.awaitLetGo()
	v.expectNotes(false)

	// This stop finds no call to follow, and must not end the next turn.
	v.term.submit("Think [held]")
	v.d.awaitStatus(v.id, "working")
	v.stop()
	v.model.release()
	v.d.awaitStatus(v.id, "done completed")
	v.awaitLetGo()
}

func (v *absence) decidePlans() {
	plan := func(prompt string) wire.Ask {
		ask := v.provoke(prompt)
		asks, err := v.d.Asks(v.t.Context(), v.id)
		check(v.t, err)
		mentions(v.t, asks.Asks[0].Action.Plan, "# Plan: per-country VAT", "| FR | 20% |")
		return ask
	}
	v.term.press("BTab")
	v.term.press("BTab")
	v.term.awaitText("plan mode on")
	check(v.t, v.send(wire.AnswerRequest{AskID: plan("Plan it [plan]").ID, Decision: "deny", Message: "Leave out the UK"}))
	v.awaitResult("Leave out the UK")
	v.expectNotes(false)

	v.choose(plan("Plan again [plan]"), "accept-edits")
	v.term.awaitText("accept edits on")
	v.expectNotes(false)

	// It would go back to accepting edits by itself.
	v.term.press("BTab")
	v.term.awaitText("plan mode on")
	v.choose(plan("Plan once more [plan]"), "ask-each")
	v.expectNotes(false)
	v.choose(v.provoke("Make a file [tool]"), "")
	v.expectNotes(true)
}
