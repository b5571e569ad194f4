package ingest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func newGemini(id string) *agenttest.Gemini {
	return &agenttest.Gemini{ID: id, Clock: agenttest.LongAgo()}
}

func TestGeminisEmptyTwinReplacesNothing(t *testing.T) {
	for _, contextSize := range []int{1, 5000} {
		for first := range 2 {
			r, g := newRig(t), newGemini("g")
			files := [][2]string{
				{g.File(), g.Header() + g.Turn("go")},
				{strings.Replace(g.File(), "12-00", "12-05", 1), g.Header() + g.Record("warning", strings.Repeat("x", contextSize), nil)},
			}
			for _, file := range [][2]string{files[first], files[1-first]} {
				r.Write(file[0], file[1])
				r.sync()
			}
			r.Append(g.File(), g.Turn("resumed"))
			r.sync()
			equal(t, "prompts", r.texts("g", session.Prompt), []string{"go", "resumed"})

			must(t, os.RemoveAll(filepath.Dir(r.Path(g.File()))))
			r.sync()
			equal(t, "once both are deleted", []any{r.session("g").SourceMissing, r.session("g").Prompts}, []any{true, 2})
		}
	}
}

func TestGeminisOlderDocuments(t *testing.T) {
	r, g := newRig(t), newGemini("g")
	name, one, two := strings.TrimSuffix(g.File(), "l"), g.Turn("one"), g.Turn("two")
	document := func(lines string) string {
		var out bytes.Buffer
		list := strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",")
		must(t, json.Indent(&out, []byte(`{"sessionId":"g","summary":"Old","messages":[`+list+`]}`), "", "        "))
		return out.String()
	}
	step := func(what, name, content string, prompts, problems int) {
		t.Helper()
		r.Write(name, content)
		r.sync()
		got := r.session("g")
		equal(t, what, []any{got.Prompts, got.Tokens, len(r.health("gemini").Problems)}, []any{prompts, requests(int64(prompts)), problems})
	}
	r.Write(".gemini/tmp/shop/.project_root", "/src/shop\n")
	step("written", name, document(one), 1, 0)
	equal(t, "details", r.session("g").Details, session.Details{Client: "gemini", Directory: "/src/shop", Title: "Old", Model: "flash"})
	step("half rewritten", name, document(one + two)[:200], 1, 1)
	step("rewritten", name, document(one+two), 2, 0)
	step("resumed by a newer version", g.File(), g.Header()+one+two+g.Turn("three"), 3, 0)
	step("touched afterwards", name, document(one+two)+"\n", 3, 0)
}

func TestAQwenForkCountsOnlyItsOwnTurns(t *testing.T) {
	files := capturedFiles(t)
	const id = "d9babadf-cd20-4f77-92e8-d92612fd7436"
	chats := filepath.FromSlash(".qwen/projects/-home-dev-src-shop/chats/")
	original := files[chats+id+".jsonl"]
	copied := strings.ReplaceAll(original, `{"uuid"`, `{"forkedFrom":{"sessionId":"`+id+`"},"uuid"`)
	own := strings.ReplaceAll(original, `{"uuid":"`, `{"uuid":"new`)

	r := newRig(t)
	r.Write(chats+"fork.jsonl", copied, own)
	r.sync()
	r.Write(chats+"archive/"+id+".jsonl", original)
	r.sync()
	fork := r.session("fork")
	equal(t, "family", []any{fork.ForkedFrom, fork.Prompts, fork.Tokens, r.session(id).Prompts}, []any{id, 1, r.session(id).Tokens, 1})
}
