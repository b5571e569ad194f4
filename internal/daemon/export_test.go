package daemon

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
)

func TestExportRoute(t *testing.T) {
	r := newRig(t)
	c := &agenttest.Claude{ID: "long", Clock: agenttest.LongAgo()}
	lines := []string{c.Turn("Use \x1b[1mtoken\x1b[0m=hunter2"), c.Bash("a", "make"), c.Result("a", "no rule", true)}
	for i := range 500 { // more than one page
		lines = append(lines, c.Turn(fmt.Sprint("step ", i)))
	}
	r.Write(c.File(), lines...)
	r.Write(".claude/projects/-src-shop/long/subagents/agent-child.jsonl", c.Turn("Look around"))
	for id, parent := range map[string]string{"helper": "child", "inner": "helper"} {
		c := &agenttest.Codex{ID: id, Clock: agenttest.LongAgo()}
		r.Write(c.File(), c.Meta(object{"parent_thread_id": parent}), c.Turn(id+" has token=hunter2"))
	}
	r.start()

	file := get[struct {
		Session   wire.Session
		Subagents []wire.Session
		Messages  []wire.Message
		Below     []struct {
			Session  wire.Session
			Messages []wire.Message
		} `json:"subagent_conversations"`
	}](r, "/api/agents/long/export?format=json")
	equal(t, "session", file.Session, r.api().Session("long"))
	equal(t, "subagents", ids(file.Subagents), []string{"child"})
	var below []string
	for _, c := range file.Below {
		below = append(below, c.Session.ID+": "+c.Messages[0].Text)
	}
	equal(t, "their conversations", below, []string{"child: Look around", "helper: helper has token=hunter2", "inner: inner has token=hunter2"})
	equal(t, "messages", len(file.Messages), 1004)
	equal(t, "the first messages", file.Messages[:4], r.api().Messages("long", "limit=4").Messages)

	for format, extension := range map[string]string{"md": "md", "markdown": "md", "json": "json", "html": "html"} {
		a := r.do("GET", "/api/agents/long/export?redact=true&format="+format, "")
		equal(t, "file name", a.header.Get("Content-Disposition"), "attachment; filename=use-token-redacted-long."+extension)
		if strings.Contains(a.Body, "hunter2") || !strings.Contains(a.Body, "Done: step 499") || !strings.Contains(a.Body, "Done: inner has") {
			t.Errorf("%s shows the secret or lacks the end", format)
		}
	}
	equal(t, "an unknown format", r.do("GET", "/api/agents/long/export?format=pdf", "").Status, http.StatusBadRequest)
	equal(t, "an unknown session", r.do("GET", "/api/agents/none/export", "").Status, http.StatusNotFound)
}

func TestResumeRoute(t *testing.T) {
	r := newRig(t)
	folder := r.Path("shop")
	write := func(id, file, cwd string) {
		c := &agenttest.Claude{ID: id, Clock: agenttest.LongAgo()}
		r.Write(".claude/projects/shop/"+file+".jsonl", c.Record("user", object{"cwd": cwd, "message": object{"content": "Hello " + file}}))
	}
	for id, cwd := range map[string]string{"top": folder, "gone": folder, "nowhere": "", "odd": folder + "\nreboot"} {
		write(id, id, cwd)
	}
	write("top", "top/subagents/agent-child", folder)
	write("lost", "lost/subagents/agent-orphan", folder)
	r.start()
	must(t, os.Remove(r.Path(".claude/projects/shop/gone.jsonl")))
	r.start()

	for _, id := range []string{"top", "child"} {
		how := r.api().Resume(id)
		equal(t, id, []any{how.Argv, how.Directory, how.Note != ""}, []any{[]string{"claude", "--resume", "top"}, folder, id == "child"})
	}
	for id, reason := range map[string]string{"gone": "is gone", "nowhere": "folder", "odd": "control character", "orphan": "subagent"} {
		a := r.do("GET", "/api/agents/"+id+"/resume", "")
		if a.Status != http.StatusConflict || !strings.Contains(a.Body, "not_resumable") || !strings.Contains(a.Body, reason) {
			t.Errorf("%s: got %d %s, want a refusal that says %q", id, a.Status, a.Body, reason)
		}
	}
}
