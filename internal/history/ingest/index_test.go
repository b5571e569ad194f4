package ingest

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"whowaits/internal/session"
)

func TestIndexesNewestFirstAndLiveSessionsBeforeThat(t *testing.T) {
	r := newRig(t)
	for i := range 5 {
		c := newClaude(fmt.Sprint("session", i))
		r.Write(c.File(), c.Turn("go"))
		at := c.At.Add(time.Duration(i) * time.Hour)
		must(t, os.Chtimes(r.Path(c.File()), at, at))
	}
	r.restart()
	equal(t, "progress", r.index.tree.progress(), session.Progress{Total: 5})
	r.index.tree.checkSessions(map[string]bool{"session1": true})
	r.drain()
	equal(t, "order", r.order, []string{"session1", "session4", "session3", "session2", "session0"})

	r.restart()
	equal(t, "progress after a restart", r.index.tree.progress(), session.Progress{Done: 5, Total: 5, Complete: true})
}

func TestFolderOverrides(t *testing.T) {
	r, c, x := newRig(t), newClaude("c"), newCodex("x")
	r.env.Getenv = func(name string) string {
		return map[string]string{"CLAUDE_CONFIG_DIR": r.Path("a/.claude") + "/", "CODEX_HOME": r.Path("b/.codex"), "GEMINI_CLI_HOME": r.Path("c")}[name]
	}
	r.Write("a/"+c.File(), c.Turn("go"))
	r.Write("b/"+x.File(), x.Meta(nil), x.Turn("go"))
	g := newGemini("g")
	r.Write("c/"+g.File(), g.Header(), g.Turn("go"))
	r.Write(newClaude("ignored").File(), newClaude("ignored").Turn("go"))
	r.sync()
	equal(t, "sessions", []int{r.list().Total, r.session("c").Prompts, r.session("x").Prompts, r.session("g").Prompts}, []int{3, 1, 1, 1})
}

func TestFilesAsUsersHaveThem(t *testing.T) {
	for name, change := range map[string]func(string) string{
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"byte order mark":  func(s string) string { return "\uFEFF" + s },
		"blank lines":      func(s string) string { return "\n \n" + strings.ReplaceAll(s, "\n", "\n\n") },
		"no final newline": strings.TrimSpace,
		"deep nesting":     func(s string) string { return s + `{"a":` + strings.Repeat("[", 20<<20) + "\n" },
	} {
		t.Run(name, func(t *testing.T) {
			r, c, x := newRig(t), newClaude("c"), newCodex("x")
			r.Write(c.File(), change(c.Turn("go")))
			r.Write(x.File(), change(x.Meta(nil)+x.Turn("go")))
			r.sync()
			for _, id := range []string{"c", "x"} {
				got := r.session(id)
				equal(t, id, []any{got.Prompts, got.Tokens, got.Turn.Outcome}, []any{1, requests(1), session.Completed})
			}
		})
	}
}

func TestTextIsCleanedOnce(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	r.Write(c.File(), strings.Replace(c.User("a\x00b BAD"), "BAD", "\xff", 1))
	r.sync()
	equal(t, "prompt", r.texts("s", session.Prompt), []string{"a\uFFFDb \uFFFD"})
}

func TestLinksAreFollowedButNotInCircles(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	r.Write("elsewhere/s.jsonl", c.Turn("go"))
	r.Write(".claude/projects/p/keep")
	for link, target := range map[string]string{
		".claude/projects/linked": "elsewhere", ".claude/projects/p/up": ".claude/projects", "elsewhere/self": "elsewhere",
		".claude/projects/p/dangling.jsonl": "nothing",
	} {
		must(t, os.Symlink(r.Path(target), r.Path(link)))
	}
	r.sync()
	equal(t, "files and sessions", []int{r.index.tree.total, r.list().Total}, []int{1, 1})
}

func TestTitles(t *testing.T) {
	r, c, x := newRig(t), newClaude("c"), newCodex("x")
	name := func(title string) string { return `{"id":"x","thread_name":"` + title + `"}` + "\n" }
	r.Write(".codex/session_index.jsonl", name("early"), `{"id":"never-written","thread_name":"none"}`+"\n")
	r.Write(c.File(), c.Turn("  the\nprompt "))
	r.sync()
	r.Write(x.File(), x.Meta(nil), x.Turn("go"))
	titles := func(want ...string) {
		t.Helper()
		before := r.catalogs
		r.sync()
		a, b := r.session("c"), r.session("x")
		equal(t, "titles", []any{a.DisplayTitle(), b.DisplayTitle(), r.catalogs > before, r.list().Total}, []any{want[0], want[1], true, 2})
	}
	titles("the prompt", "early")
	r.Append(c.File(), c.Record("ai-title", object{"aiTitle": "generated"}))
	titles("generated", "early")
	r.Append(c.File(), c.Record("custom-title", object{"customTitle": "chosen"}), c.Record("ai-title", object{"aiTitle": "again"}))
	r.Append(".codex/session_index.jsonl", name("late"))
	titles("chosen", "late")
}

func TestAFileThatMixesCodexForms(t *testing.T) {
	r, c := newRig(t), newCodex("s")
	item := func(kind, text string) string {
		return c.Record("event_msg", object{"type": "item_completed", "item": object{"type": kind, "content": []object{{"text": text}}}})
	}
	r.Write(c.File(), c.Meta(nil), c.Turn("again"), c.Start("again"), item("UserMessage", "again"), item("AgentMessage", "new form"),
		c.Record("token_usage_record", object{"usage": object{"input_tokens": 10, "output_tokens": 5}}), c.Spend(),
		c.Record("event_msg", object{"type": "task_complete"}), c.Turn("old form once more"))
	r.sync()
	equal(t, "session", []any{r.session("s").Prompts, r.session("s").Tokens}, []any{3, requests(3)})
}

func TestAHistoryRepeatedInItsOwnFileCountsOnce(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	history := c.Turn("one") + c.Turn("two")
	r.Write(c.File(), history)
	r.sync()
	r.Append(c.File(), history, c.Turn("three"))
	r.sync()
	got := r.session("s")
	equal(t, "session", []any{got.Prompts, got.Tokens, got.ForkedFrom}, []any{3, requests(3), ""})
}

func TestAnOriginalThatGoesOnAfterItsForkStaysTheOriginal(t *testing.T) {
	r, original, fork := newRig(t), newClaude("z-original"), newClaude("a-fork")
	prompt, reply := original.User("one"), original.Reply("ok")
	fork.At = original.At
	r.Write(fork.File(), prompt, reply, fork.Turn("the fork's"))
	original.At = original.At.Add(time.Hour)
	r.Write(original.File(), prompt, `{"type":"last-prompt"}`+"\n", reply, original.Turn("resumed later"))
	r.sync()
	equal(t, "forked from", []string{r.session("a-fork").ForkedFrom, r.session("z-original").ForkedFrom}, []string{"z-original", ""})
}
