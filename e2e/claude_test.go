//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/server/wire"
)

// claudeModel is the one that Claude Code picks for its users. The tools that it offers depend on the name.
const claudeModel = "claude-opus-5-5"

var claude = agent{
	name: "claude", ready: "? for shortcuts", permission: "Do you want to proceed?",
	configure: func(in installed) {
		in.env = append(in.env, "ANTHROPIC_BASE_URL="+in.model.url, "ANTHROPIC_AUTH_TOKEN=mock",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1")
		in.write(".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding":true,"theme":"dark","hasSeenAutoDefaultNudge":true,
			"projects":{%q:{"hasTrustDialogAccepted":true}}}`, in.project))
		in.write(".claude/settings.json", `{"permissions":{"defaultMode":"default","allow":["mcp__probe__ping"]}}`)
	},
	addProbe: func(in installed) {
		in.env = append(in.env, "ENABLE_TOOL_SEARCH=false") // Or the model has to look the tool up first.
		in.mustRun(in.bin, append([]string{"mcp", "add", "--scope", "user", "probe", "--"}, in.probe()...)...)
	},
}

// followClaude waits for a status. It logs the delay since the user acted, and the part
// of it that is ours: the time since Claude Code dated its status file.
func followClaude(c installed, d daemon, term *terminal, step, id, want string) wire.Live {
	c.t.Helper()
	row := d.awaitStatus(id, want)
	now := time.Now()
	var file struct{ StatusUpdatedAt int64 }
	text, err := os.ReadFile(filepath.Join(c.home, ".claude", "sessions", fmt.Sprint(term.pid, ".json")))
	if err != nil || json.Unmarshal(text, &file) != nil {
		term.followed(step) // The file is being rewritten.
		return row
	}
	c.t.Logf("%-24s followed in %v, %v after the status file", step,
		now.Sub(term.acted).Round(time.Millisecond), now.Sub(time.UnixMilli(file.StatusUpdatedAt)).Round(time.Millisecond))
	return row
}

// The status file needs no setup, and hooks beside it must change nothing.
func TestClaudeConversation(t *testing.T) {
	t.Parallel()
	t.Run("with no setup", func(t *testing.T) {
		t.Parallel()
		converseWithClaude(install(t, claude))
	})
	t.Run("with hooks", func(t *testing.T) {
		t.Parallel()
		c := install(t, claude)
		c.setUp()
		converseWithClaude(c)
	})
}

func converseWithClaude(c installed) {
	t := c.t
	const (
		plain    = "Explain the checkout flow"
		tool     = "Start a notes file [tool]"
		question = "Choose a database [ask]"
		hang     = "Think for a long time [hang]"
		failure  = "Meet a broken API [error]"
	)
	d := c.serve()
	term := c.launch()
	row := awaitIdle(d, "")
	id := row.ID
	equal(t, "client and directory", []string{"claude", c.project}, []string{row.Client, row.Directory})

	term.submit(plain)
	row = followClaude(c, d, term, "prompt", id, "done completed")
	equal(t, "last words", "Mock reply to: "+plain, row.LastWords)
	d.markSeen(id)
	d.awaitStatus(id, "idle")

	term.submit(tool)
	followClaude(c, d, term, "permission wait", id, "blocked permission")
	awaitAsk(d, id, "touch notes.txt")
	term.awaitText(c.permission)
	term.press("Enter")
	followClaude(c, d, term, "approval", id, "done completed")

	term.submit(question)
	followClaude(c, d, term, "question", id, "blocked question")
	var labels []string
	for _, option := range awaitAsk(d, id, "Which database should we use?").Ask.Options {
		labels = append(labels, option.Label)
	}
	equal(t, "options", []string{"Postgres", "SQLite"}, labels)
	term.awaitText("Enter to select")
	term.press("Enter")
	followClaude(c, d, term, "answer", id, "done completed")

	term.submit(hang)
	followClaude(c, d, term, "long turn", id, "working")
	term.awaitText("Let me think about that.")
	term.press("Escape")
	followClaude(c, d, term, "Esc", id, "idle cancelled")

	term.submit(failure)
	followClaude(c, d, term, "API error", id, "done error")
	term.awaitNoWordOfHooks()

	term.submit("/clear")
	d.awaitAbsence(id)
	cleared := awaitIdle(d, id)
	term.followed("/clear")
	// The status file keeps the date on which the old session became idle.
	if cleared.Since != 0 && cleared.Since < float64(term.acted.UnixMilli()-1)/1000 {
		t.Errorf("the new session is idle since %.3f, before the /clear at %d ms", cleared.Since, term.acted.UnixMilli())
	}

	before := d.awaitTimeline(id, "idle", "done completed", "idle", "blocked permission", "done completed",
		"blocked question", "done completed", "idle cancelled", "done error", "gone")
	after := d.awaitTimeline(cleared.ID, "idle")
	// Claude calls itself busy while it runs hooks, those of /clear too.
	if before[len(before)-1].From != "done" || len(after) != 1 {
		t.Errorf("/clear is not work, but it ended %s and began %s", dump(before[len(before)-2:]), dump(after))
	}
	s := d.awaitTotals(id, harness.Counts{Prompts: 5, Calls: 2, Tokens: c.model.spent(plain, tool, question, hang, failure)})
	if s.Connected || s.Branch == nil || *s.Branch != projectBranch {
		t.Errorf("want a finished session on %s, got %s", projectBranch, dump(s))
	}
	equal(t, "stored prompts", []string{plain, tool, question, hang, failure}, d.prompts(id))
	equal(t, "model", new(claudeModel), s.Model)
}

func TestClaudeCommandAndPromptInMidTurn(t *testing.T) {
	t.Parallel()
	const command, meanwhile = "/prune the north row", "and leave out those with wasps"
	c := install(t, claude)
	c.write(".claude/commands/prune.md", "List the trees to prune in $ARGUMENTS [tool]")
	// The user's own hook keeps the call open until the second prompt has been typed.
	gate := fmt.Sprintf("until [ -e %q ]; do sleep 0.1; done", filepath.Join(c.home, "typed"))
	c.write(".claude/settings.json", fmt.Sprintf(`{"permissions":{"defaultMode":"default","allow":["Bash"]},
		"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":%q}]}]}}`, gate))
	d := c.serve()
	term := c.launch()
	id := awaitIdle(d, "").ID
	term.submit(command)
	term.awaitText("I will use a tool.")
	term.submit(meanwhile)
	term.awaitText("to edit queued messages")
	c.write("typed", "")

	row := d.awaitStatus(id, "done completed")
	equal(t, "title", command, row.Title)
	equal(t, "stored prompts", []string{command, meanwhile}, d.prompts(id))
	entries := d.awaitTimeline(id, "idle", "done completed")
	equal(t, "entries: idle, working and done", 3, len(entries))

	var fork struct {
		SessionID string `json:"session_id"`
	}
	const onward = "Now the south row"
	check(t, json.Unmarshal([]byte(c.mustRun(c.bin, "-p", onward, "--resume", id, "--fork-session", "--output-format", "json")), &fork))
	s := d.awaitTotals(fork.SessionID, harness.Counts{Prompts: 1, Tokens: c.model.spent(onward)})
	equal(t, "the fork's parent", &id, s.ForkedFrom)
	equal(t, "the parent's prompts", 2, d.api().Session(id).Prompts)
}

func TestClaudeWaitOutlastsTheDaemon(t *testing.T) {
	t.Parallel()
	const prompt = "Start a notes file [tool]"
	c := install(t, claude)
	d := c.serve()
	term := c.launch()
	id := awaitIdle(d, "").ID
	term.submit(prompt)
	before := d.awaitStatus(id, "blocked permission")
	entries := d.awaitTimeline(id, "idle", "blocked permission")

	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		d.Stop(sig)
		d = c.serve()
		after := d.awaitStatus(id, "blocked permission")
		equal(t, "since, after "+sig.String(), before.Since, after.Since)
		awaitAsk(d, id, "touch notes.txt")
	}

	term.press("Escape")
	followClaude(c, d, term, "denial", id, "idle cancelled")
	// An entry written by a restart would have been stored before the denial's.
	final := d.awaitTimeline(id, "idle", "blocked permission", "idle cancelled")
	exit := final[len(entries)]
	waited := term.acted.UnixMilli() - int64(before.Since*1000)
	if exit.From != "blocked" || exit.PrevMS == nil || *exit.PrevMS < waited-1 {
		t.Errorf("the wait lasted at least %d ms, but it ended with %s", waited, dump(exit))
	}
	type ringEntry struct{ Pane, From, To string }
	var ring []ringEntry
	for _, e := range slices.Backward(final) {
		ring = append(ring, ringEntry{id, e.From, e.To})
	}
	equal(t, "/timeline", ring, get[struct{ Entries []ringEntry }](d, "/timeline?pane="+id).Entries)
	d.awaitTotals(id, harness.Counts{Prompts: 1, Calls: 1, Errors: 1, Tokens: c.model.spent(prompt)})
}

func TestClaudeKilledAndResumed(t *testing.T) {
	t.Parallel()
	const (
		tool  = "Start a notes file [tool]"
		plain = "Carry on without it"
	)
	c := install(t, claude)
	d := c.serve()
	term := c.launch()
	id := awaitIdle(d, "").ID
	term.submit(tool)
	awaitAsk(d, id, "touch notes.txt")
	s := d.awaitTotals(id, harness.Counts{Prompts: 1, Calls: 1, Tokens: c.model.spent(tool)})
	equal(t, "pid", &term.pid, s.PID)

	// Its status file stays behind, saying that it waits.
	term.kill()
	d.awaitStatus(id, "done vanished")
	term.followed("kill -9")

	term = c.launch("--resume", id)
	d.awaitStatus(id, "idle")
	term.submit(plain)
	followClaude(c, d, term, "prompt after resume", id, "done completed")

	term.submit("/exit")
	d.await("an unseen result with no process", func(l wire.Live) bool {
		return l.ID == id && l.Status == "done" && !l.Connected
	})
	term.followed("/exit")
	d.markSeen(id)
	d.awaitAbsence(id)

	d.awaitTimeline(id, "idle", "blocked permission", "gone", "idle", "done completed", "gone")
	equal(t, "stored prompts", []string{tool, plain}, d.prompts(id))
	page := d.api().Sessions()
	if len(page.Running) != 0 || len(page.Sessions) != 1 {
		t.Errorf("two processes should leave one finished session, got %s", dump(page))
	}
}

func TestClaudeHeadless(t *testing.T) {
	t.Parallel()
	const prompt = "Explain the checkout flow"
	c := install(t, claude)
	d := c.serve()

	var answer struct {
		SessionID string `json:"session_id"`
	}
	check(t, json.Unmarshal([]byte(c.mustRun(c.bin, "-p", prompt, "--output-format", "json")), &answer))
	d.awaitTotals(answer.SessionID, harness.Counts{Prompts: 1, Tokens: c.model.spent(prompt)})
	eventually(t, func() string {
		rows := d.live()
		if slices.ContainsFunc(rows, func(l wire.Live) bool { return l.Connected || l.Status != "done" }) {
			return "a run that has exited still looks alive: " + dump(rows)
		}
		return ""
	})
}
