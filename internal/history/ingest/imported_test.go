package ingest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestWhatClineImportedCountsOnlyForItsSource(t *testing.T) {
	const (
		id, source       = "1798215336801_i7JLH", "899d5f1d-ad83-42ba-95f7-535098cf4189"
		files            = ".cline/data/sessions/" + id + "/" + id
		sourceTranscript = ".claude/projects/-home-dev-src-shop/" + source + ".jsonl"
		resumed          = `,{"id":"a","role":"user","content":"Go on","ts":1798702600000},` +
			`{"id":"b","role":"assistant","content":"Done.","ts":1798702601000,"metrics":{"inputTokens":7,"outputTokens":3}}]}`
	)
	// Cline names the source only after it has written the messages, so we may read those first.
	for _, early := range []bool{false, true} {
		r := newRig(t)
		content, err := os.ReadFile(filepath.Join(agenttest.Captures(), "claude", sourceTranscript))
		must(t, err)
		r.Write(sourceTranscript, string(content))
		must(t, os.CopyFS(r.Path(".cline/data/sessions"), os.DirFS("../../agent/cline/testdata/imported")))
		manifest, messages := r.content(files+".json"), r.content(files+".messages.json")
		if early {
			r.Write(files+".json", strings.Replace(manifest, "importedFrom", "other", 1))
			r.sync()
			r.Write(files+".json", manifest)
		}
		r.sync()
		equal(t, "tokens of the copy", r.session(id).Tokens, session.Tokens{})

		r.Write(files+".messages.json", messages[:strings.LastIndex(messages, "]")]+resumed)
		r.sync()
		s := r.session(id)
		equal(t, "once resumed", []any{s.ForkedFrom, s.Tokens}, []any{source, session.Tokens{Input: 7, Output: 3}})
		if !early {
			equal(t, "its own prompts", r.texts(id, session.Prompt), []string{"Go on"})
		}
		equal(t, "tokens of the source", r.session(source).Tokens, session.Tokens{Input: 132, Output: 42, CacheRead: 1000, CacheWrite: 50})
	}
}
