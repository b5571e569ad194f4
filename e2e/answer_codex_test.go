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

// A codexVisit is a session in Codex's daemon that is answered through ours.
type codexVisit struct{ visit }

func (v *codexVisit) awaitOffer(about string) wire.Ask {
	v.t.Helper()
	row := v.d.await("an answerable ask about "+about, func(l wire.Live) bool {
		return l.Ask != nil && l.Ask.Answerable && strings.Contains(l.Ask.Summary, about)
	})
	v.id = row.ID
	return *row.Ask
}

func (v *codexVisit) post(action string, body any) error {
	return v.d.Post(v.t.Context(), "/api/agents/"+v.id+"/"+action, dump(body), nil)
}

// finish waits for the end of the turn, and checks and removes the files that it made.
func (v *codexVisit) finish(want ...string) {
	v.t.Helper()
	v.d.awaitStatus(v.id, "done completed")
	v.d.markSeen(v.id)
	paths, err := filepath.Glob(filepath.Join(v.project, "*.txt"))
	check(v.t, err)
	var made []string
	for _, path := range paths {
		made = append(made, filepath.Base(path))
		check(v.t, os.Remove(path))
	}
	equal(v.t, "the files made", want, made)
}

func TestAnswerCodexInItsDaemon(t *testing.T) {
	t.Parallel()
	v := codexVisit{visit{installed: install(t, codex)}}
	v.d = v.serve()
	v.term = outsideTmux(v.installed)

	t.Log("a wait outlasts our restart, and is answered once")
	v.term.submit("Start a notes file [tool]")
	first := v.awaitOffer("touch notes.txt")
	v.term.awaitText(v.permission)
	equal(t, "a reply into the dialog", http.StatusConflict, statusOf(v.post("reply", wire.ReplyRequest{Text: "yes"})))
	v.d.stop(syscall.SIGTERM)
	v.d = v.serve()
	equal(t, "the ask after a restart", first, v.awaitOffer("touch notes.txt"))
	allowFirst := wire.AnswerRequest{AskID: first.ID, Decision: "allow"}
	check(t, v.post("answer", allowFirst))
	v.term.awaitNoText(v.permission)
	v.finish("notes.txt")

	t.Log("a reply starts a turn that still has to ask, and the old answer does not fit it")
	v.reply("Start it again [tool]")
	second := v.awaitOffer("touch notes.txt")
	equal(t, "the earlier answer", http.StatusConflict, statusOf(v.post("answer", allowFirst)))
	check(t, v.post("answer", wire.AnswerRequest{AskID: second.ID, Decision: "deny", Message: "Keep the folder clean"}))
	v.term.awaitText("Mock reply to: Keep the folder clean")
	v.finish()

	t.Log("the terminal answers first")
	v.reply("Once more [tool]")
	third := v.awaitOffer("touch notes.txt")
	v.term.awaitText(v.permission)
	v.term.press("Enter")
	v.finish("notes.txt")
	equal(t, "a late answer", http.StatusConflict, statusOf(v.post("answer", wire.AnswerRequest{AskID: third.ID, Decision: "deny"})))

	t.Log("parallel asks get an answer each")
	v.reply("Start two [twotools]")
	for answered := ""; ; {
		row := v.d.await("another ask", func(l wire.Live) bool { return l.Ask != nil && l.Ask.Answerable && l.Ask.ID != answered })
		decision := "deny"
		if strings.Contains(row.Ask.Detail, "touch two.txt") {
			decision = "allow"
		}
		check(t, v.post("answer", wire.AnswerRequest{AskID: row.Ask.ID, Decision: decision}))
		if answered != "" {
			break
		}
		answered = row.Ask.ID
	}
	v.finish("two.txt")

	t.Log("a stop ends a turn at work, and one that asks")
	v.reply("Think for a long time [hang]")
	v.model.awaitScript("hang")
	v.d.awaitStatus(v.id, "working")
	v.stopTurn()
	v.reply("Ask and be stopped [tool]")
	v.awaitOffer("touch notes.txt")
	v.term.awaitText(v.permission)
	v.stopTurn()

	t.Log("a command that is allowed for the session is not asked about again")
	v.reply("From now on [tool]")
	check(t, v.post("answer", choose(t, v.awaitOffer("touch notes.txt"), "Allow this exact command in this folder for the rest of this session (not saved)")))
	v.finish("notes.txt")
	v.reply("Unasked [tool]")
	v.finish("notes.txt")

	t.Log("a rule is saved where its label says")
	v.reply("For good [big]")
	rules := filepath.Join(v.home, ".codex", "rules", "default.rules")
	check(t, v.post("answer", choose(t, v.awaitOffer("seq"),
		"Always allow commands that start with `seq -f row%gend 20000`, outside the sandbox and in every project (saved in "+rules+")")))
	v.finish()
	equal(t, "the rules", `prefix_rule(pattern=["seq", "-f", "row%gend", "20000"], decision="allow")`+"\n", v.read(".codex/rules/default.rules"))
	v.reply("Unasked [big]")
	v.finish()

	t.Log("a patch, and then another to the same file")
	v.reply("Write it down [patch]")
	patch := v.awaitOffer("notes.txt")
	mentions(t, patch.Detail, "+hello")
	check(t, v.post("answer", wire.AnswerRequest{AskID: patch.ID, Decision: "allow"}))
	v.finish("notes.txt")
	v.reply("From now on [patch]")
	check(t, v.post("answer", choose(t, v.awaitOffer("notes.txt"), "Allow any change to these files for the rest of this session (not saved)")))
	v.finish("notes.txt")
	v.reply("Unasked [patch]")
	v.finish("notes.txt")

	t.Log("a question is shown while the turn goes on")
	v.reply("Set up storage [aside]")
	v.d.awaitStatus(v.id, "blocked question")
	mentions(t, dump(awaitAsk(v.d, v.id, "Which database should we use?").Ask.Options), "Postgres", "SQLite")
	v.term.awaitText("to answer")
	v.term.press("S-Left")
	v.term.press("Enter")
	v.finish()
	v.reply("Set up a cache [aside]")
	check(t, v.post("answer", wire.AnswerRequest{AskID: v.awaitOffer("Which database").ID, Decision: "allow", OptionID: "1"}))
	v.term.awaitText(`[{"answer":"SQLite"`) // the model repeats it
	v.finish()

	t.Log("in plan mode a question stops the turn")
	v.term.press("BTab")
	v.term.awaitText("Plan mode")
	v.term.submit("Pick a database [ask]")
	question := v.awaitOffer("Which database")
	check(t, v.post("answer", wire.AnswerRequest{AskID: question.ID, Decision: "allow", OptionID: "1"}))
	v.finish()
	eventually(t, func() string {
		messages := v.d.api().Messages(v.id, "limit=500").Messages
		if slices.ContainsFunc(messages, func(m wire.Message) bool { return strings.Contains(m.Text, `{"answers":["SQLite"]}`) }) {
			return ""
		}
		return "the model was not told the answer: " + dump(messages)
	})

	t.Log("a plan is sent back, approved, and left for later")
	v.term.submit("Plan the rounding [plan]")
	v.term.awaitText("Implement this plan?")
	plan := v.awaitOffer("Round at the end")
	equal(t, "the plan", "# Round at the end\n", get[wire.AskList](v.d, "/api/agents/"+v.id+"/asks").Asks[0].Action.Plan)
	check(t, v.post("answer", wire.AnswerRequest{AskID: plan.ID, Decision: "deny", Message: "Round half up [plan]"}))
	check(t, v.post("answer", choose(t, v.awaitOffer("Round at the end"), "Approve, leave Plan mode and implement")))
	v.term.awaitText("Mock reply to: Implement the plan.")
	v.finish()
	v.term.press("Escape") // the terminal keeps its own question
	v.term.awaitNoText("Implement this plan?")
	v.term.awaitText(v.ready)
	v.term.press("BTab")
	v.term.submit("Plan the rest [plan]")
	check(t, v.post("answer", wire.AnswerRequest{AskID: v.awaitOffer("Round at the end").ID, Decision: "deny"}))
	v.d.await("the plan", func(l wire.Live) bool { return l.Status == "done" && l.LastWords == "Round at the end" })

	t.Log("the history has what the scripts did, and not the scripts")
	var calls []string
	for _, m := range v.d.api().Messages(v.id, "limit=500").Messages {
		if m.Kind == "call" {
			calls = append(calls, m.Text)
		}
	}
	const notes, rows, database = "touch notes.txt", "seq -f row%gend 20000", "Which database should we use?"
	equal(t, "the calls", []string{
		notes, notes, notes, "touch one.txt", "touch two.txt", notes, notes, notes, rows, rows, "notes.txt", "notes.txt", "notes.txt",
		database, "", database, "", database,
	}, calls)
	denied := v.d.api().Calls(v.id).Calls
	denied = slices.DeleteFunc(denied, func(c wire.Call) bool { return c.OK || !c.Finished })
	mentions(t, dump(denied), "touch one.txt")
}

// Codex names its pane in its environment, and Claude Code in its status file.
func TestGoToTheTmuxPane(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		agent agent
		flags []string
	}{{codex, []string{"--no-daemon"}}, {claude, nil}} {
		t.Run(tc.agent.name, func(t *testing.T) {
			t.Parallel()
			in := install(t, tc.agent)
			d := in.serve()
			term := in.launch(tc.flags...)
			term.submit("Say hello")
			row := d.await("a session in tmux", func(l wire.Live) bool { return l.Terminal != nil && l.Status == "done" })

			current := func() string { return term.do("display-message", "-p", "#{pane_id}") }
			own := current()
			term.do("new-window", "cat")
			if current() == own {
				t.Fatal("the agent's pane is still in front")
			}
			check(t, d.Post(t.Context(), "/api/agents/"+row.ID+"/focus", "", nil))
			equal(t, "the pane in front", own, current())
		})
	}
}
