package ingest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func (r *rig) changes(id string, scope session.Scope) (files []string) {
	r.T.Helper()
	c, err := r.store.Changes(r.T.Context(), id, scope, "")
	must(r.T, err)
	for _, f := range c.Files {
		files = append(files, fmt.Sprintf("%s %s +%d -%d", f.Status, f.Path, f.Added, f.Removed))
	}
	return files
}

func TestRecordedEditsAreChanges(t *testing.T) {
	usual := []string{"modified cart.ts +2 -1", "added rates.ts +3 -0"}
	for name, want := range map[string][]string{
		"claude": usual, "gemini": usual, "qwen": usual, "opencode": usual, "codex": {"modified cart.ts +1 -1", "added rates.ts +1 -0"},
	} {
		r := newRig(t)
		must(t, os.CopyFS(r.Path(""), os.DirFS(filepath.Join(agenttest.Captures(), "..", "actions", name))))
		r.Write(".gemini/tmp/shop/.project_root", "/home/dev/shop")
		r.sync()
		for _, scope := range []session.Scope{session.ScopeTurn, session.ScopeSession} {
			var got []string
			for _, s := range r.list().Sessions {
				got = append(got, r.changes(s.ID, scope)...)
			}
			equal(t, name+", "+string(scope), got, want)
		}
	}
}

func writes(c *agenttest.Claude, path string) string {
	id := c.ID + path
	return c.Response(id, "tool_use", 1, agenttest.Object{"type": "tool_use", "id": id, "name": "Write", "input": agenttest.Object{"file_path": path, "content": "x\n"}})
}

func wrote(c *agenttest.Claude, path string) string {
	return writes(c, path) + c.Result(c.ID+path, "ok", false)
}

func written(names ...string) (files []string) {
	for _, name := range names {
		files = append(files, "written "+name+" +1 -0")
	}
	return files
}

func TestChangesAreWhatASessionAndItsSubagentsReallyEdited(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	subagent := func(name, file string) {
		sub := &agenttest.Claude{ID: name, Clock: c.Clock}
		lines := sub.User("help") + wrote(sub, file) + sub.Reply("done")
		r.put(".claude/projects/-src-shop/s/subagents/agent-"+name+".jsonl",
			strings.ReplaceAll(lines, `"sessionId":"`+name+`"`, `"sessionId":"s","isSidechain":true,"agentId":"`+name+`"`))
		c.Clock = sub.Clock
	}
	first := c.User("one") + wrote(c, "/src/shop/early") + c.Bash("t1", "npm test") + c.Result("t1", "ok", false)
	subagent("a1", "/src/shop/helped early")
	first += c.Reply("ok")
	second := c.User("two") + wrote(c, "/src/shop/src/../café") + wrote(c, "/etc/motd") + wrote(c, "/home/dev/.claude/plans/a-plan.md") +
		writes(c, "/src/shop/denied") + c.Result("s/src/shop/denied", "no", true) +
		c.Bash("t2", "npm test") + c.Result("t2", "Exit code 1", true)
	subagent("a2", "/src/shop/helped")
	second += writes(c, "/src/shop/unanswered") + c.Reply("ok")
	r.put(c.File(), first, second)
	r.sync()
	fork := &agenttest.Claude{ID: "f", Clock: c.Clock}
	r.put(fork.File(), strings.ReplaceAll(first, `"sessionId":"s"`, `"sessionId":"f"`), fork.User("on"), wrote(fork, "/src/shop/forked"), fork.Reply("ok"))
	r.sync()

	equal(t, "the session", r.changes("s", session.ScopeSession), written("café", "early", "helped", "helped early", "/etc/motd"))
	equal(t, "the turn", r.changes("s", session.ScopeTurn), written("café", "helped", "/etc/motd"))
	equal(t, "the fork", r.changes("f", session.ScopeSession), written("forked"))
	sum, _, err := r.store.SumUpTurn(t.Context(), "s")
	must(t, err)
	equal(t, "the turn's summary", sum, session.TurnSummary{Files: 3, Added: 3, Tests: "failed", TestCommand: "npm test"})

	one, err := r.store.Changes(t.Context(), "s", session.ScopeSession, "helped")
	must(t, err)
	equal(t, "a file's hunks", one.Files[0].Hunks, []session.Hunk{{New: 1, Lines: "+x\n"}})
	edit := one.Files[0].Edit
	said, err := r.store.Conversation(t.Context(), edit.SessionID, 0)
	must(t, err)
	equal(t, "the message of its edit", edit.MessageID, 1+slices.IndexFunc(said.Said, func(m session.Message) bool { return m.Tool == "Write" }))
	equal(t, "whose that is", said.ParentID, "s")
}
