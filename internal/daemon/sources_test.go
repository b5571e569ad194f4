package daemon

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"whowaits/internal/install/doctor"
)

func TestSourcesTellWhatWorksAndWhatWasSkipped(t *testing.T) {
	r := newRig(t)
	r.Write(".claude/projects/-src-shop/a.jsonl", `{"type":"user","sessionId":"a","message":{"content":"hi"}}`+"\nnot JSON\n")
	r.claudeSays("a", "busy", time.Now())
	r.start().await("a", "working")
	equal(t, "with no bearer", r.do("GET", "/api/sources", "", "Authorization", "").Status, http.StatusUnauthorized)

	answer := r.do("GET", "/api/sources", "")
	equal(t, "has a null", strings.Contains(answer.Body, ":null"), false)
	report := decode[doctor.Report](t, answer)
	found := map[string]bool{}
	for _, s := range report.Sources {
		found[s.Name] = s.Found
	}
	equal(t, "found", found, map[string]bool{
		"claude": true, "codex": false, "gemini": false, "qwen": false, "opencode": false,
		"copilot": false, "pi": false, "cline": false, "herdr": false, "mcp": false, "report": false,
	})

	claude := report.Sources[0]
	var checks [][]any
	for _, check := range claude.Checks {
		checks = append(checks, []any{check.State, check.SpokeAt > 0})
	}
	equal(t, "transcripts, status files, hooks, status line and hosting", checks,
		[][]any{{doctor.Attention, true}, {doctor.OK, true}, {doctor.Attention, false}, {doctor.Absent, false}, {doctor.Absent, false}})
	if len(claude.Skipped) != 1 || !strings.HasSuffix(claude.Skipped[0].Path, "a.jsonl") || !strings.Contains(claude.Skipped[0].Reason, "not valid JSON") {
		t.Errorf("skipped: %+v", claude.Skipped)
	}
}
