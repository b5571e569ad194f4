package ingest

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/cline"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

const (
	clineSessions = ".cline/data/sessions/"
	clineTestdata = "../../agent/cline/testdata/"
	clineFile     = clineSessions + "s/s.messages.json"
	clineManifest = clineSessions + "s/s.json"
)

// clineSession makes the versions of one messages file.
type clineSession struct {
	messages []object
	written  int
}

func (c *clineSession) turn(prompt string) *clineSession {
	n := len(c.messages)
	at := 1772366400000 + 1000*n
	c.messages = append(c.messages,
		object{"id": fmt.Sprint("m", n), "role": "user", "ts": at, "content": []object{{"type": "text", "text": prompt}}},
		object{"id": fmt.Sprint("m", n+1), "role": "assistant", "ts": at + 1, "content": []object{{"type": "text", "text": "Done"}},
			"metrics": object{"inputTokens": 10, "outputTokens": 5}})
	return c
}

func (c *clineSession) document() string {
	c.written++
	list, _ := json.MarshalIndent(c.messages, "  ", "  ")
	return fmt.Sprintf("{\n  \"updated_at\": \"%06d\",\n  \"sessionId\": \"s\",\n  \"messages\": %s,\n  \"system_prompt\": \"You are a quokka\"\n}\n", c.written, list)
}

func (r *rig) copyCline(name string) {
	must(r.T, os.CopyFS(r.Path(clineSessions), os.DirFS(clineTestdata+name)))
}

func (r *rig) journalText(id string) string {
	r.T.Helper()
	kept, err := r.kept.Session(id)
	must(r.T, err)
	equal(r.T, "originals", len(kept.Originals), 1)
	reader, err := kept.Originals[0].Open()
	must(r.T, err)
	defer reader.Close()
	content, err := io.ReadAll(reader.From(0))
	must(r.T, err)
	return string(content)
}

func (r *rig) rejoined(id string) string {
	r.T.Helper()
	kept, err := r.kept.Session(id)
	must(r.T, err)
	var document strings.Builder
	must(r.T, WriteAll(&document, Transcripts(kept, []agent.Agent{cline.New(r.env)})))
	return document.String()
}

func (r *rig) fileProblems() (problems []string) {
	files, err := r.store.Files(r.T.Context())
	must(r.T, err)
	for _, f := range files {
		if f.Problem != "" {
			problems = append(problems, f.Problem)
		}
	}
	return problems
}

func TestClineCapturesHaveTheirCounts(t *testing.T) {
	r := newRig(t)
	r.copyCline("captured")
	r.sync()
	var expected []struct {
		ID          string `json:"session_id"`
		Cwd         string
		Branch      string `json:"git_branch"`
		FirstPrompt string `json:"first_prompt"`
		Prompts     []string
		Calls       int    `json:"tool_calls"`
		Errors      int    `json:"tool_errors"`
		Parent      string `json:"subagent_of"`
		Fork        string `json:"forked_from"`
		Tokens      map[string]int64
	}
	content, err := os.ReadFile(clineTestdata + "expected.json")
	must(t, err)
	must(t, json.Unmarshal(content, &expected))
	equal(t, "sessions", len(expected), 4)
	for _, want := range expected {
		got, prompts := r.session(want.ID), []string{}
		for _, m := range r.messages(want.ID) {
			if m.Kind == session.Prompt {
				prompts = append(prompts, m.Text)
			}
		}
		equal(t, want.ID, []any{got.Directory, got.Branch, got.FirstPrompt, prompts, got.Prompts, got.Calls, got.Errors, got.ParentID, got.ForkedFrom},
			[]any{want.Cwd, want.Branch, want.FirstPrompt, want.Prompts, len(want.Prompts), want.Calls, want.Errors, want.Parent, want.Fork})
		equal(t, "tokens", got.Tokens, session.Tokens{Input: want.Tokens["input"], Output: want.Tokens["output"], CacheRead: want.Tokens["cache_read"]})
		equal(t, "skipped", r.skipped(want.ID), store.Skipped{})
		equal(t, "its system prompt is kept", strings.Contains(r.journalText(want.ID), "vendor text"), false)
	}
}

func TestClineForksCountOnlyTheirOwn(t *testing.T) {
	const first, fork, undone = "1798700272341_105wv", "1798700419215_4yt09", "1798700449526_ol14e"
	r := newRig(t)
	r.copyCline("recorded")
	r.sync()
	own := func(id string) []any {
		s := r.session(id)
		return []any{s.Title, s.ForkedFrom, s.Prompts, s.Calls, s.Tokens.Output, s.Model, s.ClientVersion}
	}
	equal(t, "the fork", own(fork), []any{"coupon rules", first, 1, 0, int64(32), "claude-sonnet-4-5", "3.0.65"})
	equal(t, "after /undo", own(undone), []any{"Or gift cards?", first, 1, 0, int64(33), "claude-sonnet-4-5", "3.0.65"})

	var said []session.Message
	for _, m := range r.messages(first) {
		said = append(said, m.Message)
	}
	lines := agenttest.Outline(said)
	at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "notice: The cart now looks its VAT rate up") })
	equal(t, "around the compaction", []string{lines[at-1], lines[at+1]}, []string{"reply: Done.", "prompt: What about [file: cart.ts] now?"})

	alone := newRig(t)
	must(t, os.CopyFS(alone.Path(clineSessions+fork), os.DirFS(clineTestdata+"recorded/"+fork)))
	alone.sync()
	equal(t, "a fork whose parent was never read", alone.session(fork).Tally, r.session(fork).Tally)
}

func TestAJournalGivesTheDocumentBack(t *testing.T) {
	r := newRig(t)
	r.copyCline("recorded")
	r.sync()
	const id = "1798700272341_105wv"
	content, err := os.ReadFile(r.Path(clineSessions + id + "/" + id + ".messages.json"))
	must(t, err)
	must(t, os.RemoveAll(r.Path(clineSessions)))
	r.sync()
	equal(t, "the document", r.rejoined(id), strings.Replace(string(content), ",\n  \"system_prompt\": \"[vendor text removed]\"", "", 1))
	equal(t, "missing", r.session(id).SourceMissing, true)
	equal(t, "prompts", len(r.texts(id, session.Prompt)), 6)
}

func TestARewriteCostsWhatItAdded(t *testing.T) {
	r, c := newRig(t), &clineSession{}
	padding := strings.Repeat("x", 4<<10)
	for i := range 40 {
		r.Write(clineManifest, agenttest.Line(object{"cwd": "/src/shop", "status": fmt.Sprint(i), "metadata": object{"checkpoint": make([]int, 100*i)}}))
		r.Write(clineFile, c.turn(fmt.Sprint(i, padding)).document())
		if i == 20 {
			r.restart()
		}
		r.sync()
	}
	equal(t, "tokens", r.session("s").Tokens, requests(40))
	if kept, whole := len(r.journalText("s")), len(c.document()); kept > whole+whole/10 {
		t.Errorf("%d bytes are kept of a document of %d", kept, whole)
	}

	// What has been read is not read again, so it goes unnoticed that the start is no longer JSON.
	r.Write(clineFile, strings.Replace(c.turn("last").document(), `"id": "m0"`, `!!!!!!!!!!`, 1))
	r.sync()
	equal(t, "the last prompt", r.texts("s", session.Prompt)[40:], []string{"last"})
	equal(t, "problems", r.fileProblems(), nil)
}

func TestAJournalLosesNothing(t *testing.T) {
	r, c := newRig(t), &clineSession{}
	step := func(what, document string, prompts string, problems ...string) {
		t.Helper()
		r.Write(clineFile, document)
		r.sync()
		equal(t, what, strings.Join(r.texts("s", session.Prompt), " "), prompts)
		equal(t, what+": problems", r.fileProblems(), problems)
	}
	step("at first", c.turn("one").document(), "one")
	step("emptied", "", "one")
	whole := c.turn("two").turn("three").document()
	torn, _, _ := strings.Cut(whole, "three")
	step("half written", torn, "one two", errIncomplete.Error())
	step("whole again", whole, "one two three")
	step("with no messages", `{"messages":[]}`, "one two three")
	step("with no list", `{}`, "one two three", `it has no list "messages"`)
	c.turn("four").messages = c.messages[4:]
	step("cut to its end", c.document(), "one two three four")
	r.restart()
	step("with a byte order mark", "\uFEFF"+c.document(), "one two three four")
	equal(t, "tokens", r.session("s").Tokens, requests(4))
	equal(t, "messages given back", strings.Count(r.rejoined("s"), `"role"`), 8)
}

func TestARevisedItemCountsOnce(t *testing.T) {
	r, c := newRig(t), (&clineSession{}).turn("one")
	metrics := c.messages[1]["metrics"]
	delete(c.messages[1], "metrics")
	for range 2 {
		r.Write(clineFile, c.document())
		r.sync()
		c.messages[1]["metrics"] = metrics
	}
	equal(t, "replies", r.texts("s", session.Reply), []string{"Done"})
	equal(t, "tokens", r.session("s").Tokens, requests(1))
	equal(t, "metrics given back", strings.Count(r.rejoined("s"), `"metrics"`), 1)
}

func TestASidecarAloneBringsNews(t *testing.T) {
	r := newRig(t)
	r.Write(clineFile, (&clineSession{}).turn("one").document())
	r.Write(clineManifest, `{"cwd":"/src/sh`)
	r.sync()
	r.Write(clineManifest, `{"cwd":"/src/shop","metadata":{"title":"Renamed","systemPrompt":"quokka","git":{"url":"https://me:quokka@example.com"}}}`)
	r.index.tree.touch(r.Path(clineManifest))
	r.drain()
	equal(t, "details", []string{r.session("s").Directory, r.session("s").Title}, []string{"/src/shop", "Renamed"})
	equal(t, "a secret is kept", strings.Contains(r.journalText("s"), "quokka"), false)

	r.Write(clineSessions+"s/s.compaction.json", `{"updated_at":"2026-03-01T13:00:00Z","system_prompt":"quokka"}`)
	r.restart()
	r.sync()
	equal(t, "notices", r.texts("s", session.Notice), []string{"Conversation compacted"})
	r.restart()
	equal(t, "files to read after a restart", r.index.tree.queue.len(), 0)
}

func TestALongDocumentIsReadInRounds(t *testing.T) {
	r, c := newRig(t), &clineSession{}
	for range 12 {
		c.turn(strings.Repeat("x", waveBytes/8))
	}
	r.Write(clineFile, c.document())
	r.restart()
	must(t, r.index.round(t.Context()))
	if n := r.session("s").Prompts; n == 0 || n == 12 {
		t.Errorf("one round read %d of 12 prompts", n)
	}
	r.sync()
	equal(t, "tokens", r.session("s").Tokens, requests(12))
}

func TestADamagedJournalIsBegunAgain(t *testing.T) {
	r, c := newRig(t), (&clineSession{}).turn("one")
	r.Write(clineFile, c.document())
	r.sync()
	kept, err := r.kept.Session("s")
	must(t, err)
	must(t, kept.Originals[0].MarkDamaged())
	r.Write(clineFile, c.turn("two").document())
	r.sync()
	equal(t, "prompts", r.texts("s", session.Prompt), []string{"one", "two"})
	equal(t, "messages given back", strings.Count(r.rejoined("s"), `"role"`), 4)
}

// FuzzJournal checks that any document gives lines that are JSON, and sound messages.
func FuzzJournal(f *testing.F) {
	seeds, _ := filepath.Glob(clineTestdata + "*/*/*.messages.json")
	for _, path := range seeds {
		content, err := os.ReadFile(path)
		must(f, err)
		f.Add(string(content))
	}
	f.Add(`{"messages":[1,null,{"id":"a\n"},{"id":"a\n","role":"user"}],"messages":3}`)
	home := agenttest.NewHome(f)
	home.Write(clineFile)
	transcript := &file{path: home.Path(clineFile), log: newTree([]agent.Agent{cline.New(home.Env())}).roots[0].log}
	f.Fuzz(func(t *testing.T, document string) {
		must(t, os.WriteFile(transcript.path, []byte(document), 0o600))
		src, err := openSource(transcript.path)
		must(t, err)
		defer src.close()
		lines, _ := transcript.asJournal(src)
		for line := range strings.Lines(string(lines)) {
			if !json.Valid([]byte(line)) && session.Nesting(line) < 1000 {
				t.Fatalf("not JSON: %q", line)
			}
		}
		agenttest.CheckSound(t, agenttest.Parse(t, transcript.log.Log, transcript.path, "s", string(lines)).Messages)
	})
}

// BenchmarkRewrite measures storing one more turn of a session that has so many, each of 8 KiB.
func BenchmarkRewrite(b *testing.B) {
	for _, turns := range []int{10, 1000, 5000} {
		b.Run(fmt.Sprint(turns), func(b *testing.B) {
			r, c, text := newRig(b), &clineSession{}, strings.Repeat("word ", 1638)
			for range turns {
				c.turn(text)
			}
			r.Write(clineFile, c.document())
			r.sync()
			for b.Loop() {
				b.StopTimer()
				r.Write(clineFile, c.turn(text).document())
				b.StartTimer()
				r.sync()
			}
		})
	}
}
