package ingest

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/search"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

func (r *rig) reindex(id string) {
	r.T.Helper()
	_, err := r.store.AskReindex(r.T.Context(), id)
	must(r.T, err)
	r.restart()
	r.sync()
}

func (r *rig) found(words string) (ids []string) {
	r.T.Helper()
	must(r.T, r.store.IndexWords(r.T.Context()))
	page, err := r.store.Search(r.T.Context(), store.SearchFilter{Query: search.Parse(words), Limit: 10})
	must(r.T, err)
	for _, hit := range page.Hits {
		ids = append(ids, hit.Session.ID)
	}
	return ids
}

// faulty is a parser that fails on each line with a certain word, after adding its messages.
type faulty struct {
	agent.Parser `cbor:"-"`
}

func (f *faulty) Parse(line string, b *session.Batch) {
	f.Parser.Parse(line, b)
	if strings.Contains(line, "poison") {
		panic("a fault in the parser")
	}
}

func withFaultyParser(claude *agent.Agent) {
	sound := claude.Logs[0].NewParser
	claude.ParserVersion--
	claude.Logs[0].NewParser = func(path, id string) agent.Parser { return &faulty{sound(path, id)} }
}

func TestAPanicCostsOneRecordUntilTheParserIsMended(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	r.upgrade = withFaultyParser
	r.put(c.File(), c.Turn("one"), c.User("poison"), c.Turn("three"))
	must(t, os.Remove(r.Path(c.File())))
	r.sync()
	equal(t, "prompts", r.texts("s", session.Prompt), []string{"one", "three"})
	problems := r.health("claude").Problems
	equal(t, "named", []any{len(problems), problems[0].Path, strings.Contains(problems[0].Reason, "parser failed")}, []any{1, r.Path(c.File()), true})
	before := r.messages("s")

	r.upgrade = nil
	r.restart()
	r.sync()
	equal(t, "read again", []any{r.texts("s", session.Prompt), r.found("poison"), len(r.health("claude").Problems), r.session("s").SourceMissing},
		[]any{[]string{"one", "poison", "three"}, []string{"s"}, 0, true})
	for _, m := range before {
		equal(t, "where a link leads", r.linked("s", m.ID), m.Text)
	}
}

func TestANewParserReadsTheNewestFirstAndOnlyItsOwn(t *testing.T) {
	r, x := newRig(t), newCodex("x")
	clock := x.Clock
	for _, id := range []string{"old", "middle", "new"} {
		c := newClaude(id)
		c.Clock = clock
		r.Write(c.File(), c.Turn("go"))
		clock = c.Clock
	}
	r.put(x.File(), x.Meta(nil), x.Turn("go"))
	r.upgrade = func(claude *agent.Agent) { claude.ParserVersion++ }
	r.restart()
	must(t, r.index.survey(t.Context()))
	equal(t, "before", []any{r.index.tree.progress(), r.texts("old", session.Prompt)}, []any{session.Progress{Done: 4, Total: 4, ReindexTotal: 3}, []string{"go"}})
	r.order = nil
	r.drain()
	equal(t, "after", []any{r.index.tree.progress(), r.order}, []any{session.Progress{Done: 4, Total: 4, Complete: true}, []string{"new", "middle", "old"}})
	r.restart()
	r.order = nil
	r.sync()
	equal(t, "at the next start", r.order, nil)
}

func TestLargeOutputIsStoredOnceAndStillFound(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	output := strings.Repeat("a \"line\"\twith é, \u2028 and \U0001F600\n", 100) + "quince"
	content := c.User("go") + c.Bash("a", "cat") + c.Result("a", output, false)
	for _, content := range []string{content, strings.ReplaceAll(content, "/src/shop", "/moved")} {
		r.put(c.File(), content)
		stored, err := r.store.Conversation(t.Context(), "s", 0)
		must(t, err)
		equal(t, "quoted", stored.Said[len(stored.Said)-1].Quote != nil, true)
		equal(t, "result", []any{r.texts("s", session.Result), r.found("quince")}, []any{[]string{output}, []string{"s"}})
	}
}

func FuzzSpells(f *testing.F) {
	f.Add(`"a\n\u00e9\ud83d\ude00\\"`, "a\né\U0001F600\\")
	f.Add(`"a\u0000"`, "a")
	f.Fuzz(func(t *testing.T, raw, text string) {
		if start, end := nextString(raw, 0); start != 0 || end != len(raw) || !session.ValidJSON(raw) {
			return
		}
		meant := gjson.Parse(raw).Str
		if !spells(raw, meant) || spells(raw, text) != (text == meant) {
			t.Errorf("%s is taken wrongly for %q or %q", raw, meant, text)
		}
	})
}

func TestALargeRequestWithNoTranscriptHasItsOwnPrice(t *testing.T) {
	r := newRig(t)
	at := session.TimeOf(agenttest.LongAgo().At)
	u := store.Update{SessionID: "s", Batch: session.Batch{Details: session.Details{Client: "gemini", Directory: "/src/shop"}}}
	u.Batch.Add(session.Message{Kind: session.Prompt, At: at, Text: "go"})
	u.Batch.Add(session.Message{Kind: session.Usage, At: at, Model: "gemini-2.5-pro", Tokens: &session.Tokens{Input: 400_000}})
	_, err := r.store.Ingest(t.Context(), []store.Update{u})
	must(t, err)
	r.sync()
	equal(t, "dollars, at 2.50 a million", store.CostOf(nil, r.session("s").Spending).Dollars, 1.0)
}
