package ingest

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// originalsOf returns the content of each of a session's originals.
func (r *rig) originalsOf(id string) (all []string) {
	r.T.Helper()
	kept, err := r.kept.Session(id)
	must(r.T, err)
	for _, o := range kept.Originals {
		reader, err := o.Open()
		must(r.T, err)
		content, err := io.ReadAll(reader.From(0))
		must(r.T, err)
		must(r.T, reader.Close())
		all = append(all, string(content))
	}
	return all
}

// rebuilt returns a machine that has r's originals, an empty database and no transcript.
func (r *rig) rebuilt() *rig {
	r.T.Helper()
	data := r.T.TempDir()
	must(r.T, os.CopyFS(string(originals.In(data)), os.DirFS(string(r.kept))))
	fresh := newRigAt(r.T, agenttest.NewHome(r.T), filepath.Join(data, "test.db"), "m")
	fresh.upgrade = r.upgrade
	fresh.sync()
	return fresh
}

// has checks a session's turns, and that its originals alone give the same.
func (r *rig) has(id string, prompts ...string) {
	r.T.Helper()
	var want []string
	for _, prompt := range prompts {
		want = append(want, prompt, "Done: "+prompt)
	}
	for what, r := range map[string]*rig{"stored": r, "rebuilt": r.rebuilt()} {
		var got []string
		for _, m := range r.messages(id) {
			if m.Kind != session.Notice {
				got = append(got, m.Text)
			}
		}
		equal(r.T, what, []any{got, r.session(id).Tokens}, []any{want, requests(int64(len(prompts)))})
	}
}

func TestATranscriptThatIsSpoiltLosesNothing(t *testing.T) {
	const bookkeeping = `{"type":"last-prompt","sessionId":"s"}` + "\n"
	for name, spoil := range map[string]func(one, two string) string{
		"recreated":                  func(_, _ string) string { return "" },
		"recreated with bookkeeping": func(_, _ string) string { return bookkeeping },
		"cut in mid-line":            func(one, two string) string { return one + two[:len(two)/4] },
		"cut after a key":            func(one, two string) string { return one + two[:strings.Index(two, ":")+1] },
		"an older copy":              func(one, _ string) string { return one },
		"its tail zeroed":            func(one, two string) string { return one + two[:20] + strings.Repeat("\x00", len(two)-20) },
		"all zeroed":                 func(one, two string) string { return strings.Repeat("\x00", len(one+two)) },
		"its head cut off":           func(_, two string) string { return two },
	} {
		for _, seen := range []string{"seen at once", "seen with the next turn"} {
			t.Run(name+", "+seen, func(t *testing.T) {
				r, c := newRig(t), newClaude("s")
				one, two := c.Turn("one"), c.Turn("two")
				r.put(c.File(), one, two)
				before := r.messages("s")
				r.Write(c.File(), spoil(one, two))
				if seen == "seen at once" {
					r.sync()
					r.has("s", "one", "two")
				}
				for _, prompt := range []string{"three", "four"} {
					r.Append(c.File(), c.Turn(prompt))
					r.sync()
				}
				r.has("s", "one", "two", "three", "four")
				equal(t, "the first messages and their ids", r.messages("s")[:len(before)], before)
			})
		}
	}
}

func TestAFileThatHasLostItsStartIsStillItsSession(t *testing.T) {
	r, g, c := newRig(t), newGemini("gem"), newClaude("c")
	r.put(g.File(), g.Header(), g.Turn("one"))
	r.put(c.File(), c.Turn("one"))
	must(t, os.Remove(r.Path(g.File())))
	r.sync()
	r.put(g.File(), g.Turn("two"))
	r.has("gem", "one", "two")
	r.put(c.File(), strings.Repeat("\x00", 2*bufferSize), c.Turn("two"))
	r.has("c", "one", "two")
}

func TestAnOriginalIsTheFileAsItWas(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	content := "\uFEFF" + c.Turn("one") + "not JSON \xff\r\n\n" + c.User("half")[:30]
	for _, part := range []string{content[:40], content[40:400], content[400:]} {
		r.Append(c.File(), part)
		r.sync()
	}
	equal(t, "originals", r.originalsOf("s"), []string{content})
}

func TestTwoFilesThatWentDifferentWaysAreBothKept(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	other := ".claude/projects/-src-copy/s.jsonl"
	one, two, three := c.Turn("one"), c.Turn("two"), c.Turn("three")
	r.put(other, one, three, c.Turn("four"))
	linked := r.messages("s")[2]
	r.put(c.File(), one, two)
	r.has("s", "one", "two", "three", "four")
	for _, turn := range [][2]string{{c.File(), "five"}, {other, "six"}, {other, "seven"}} {
		r.Append(turn[0], c.Turn(turn[1]))
		r.sync()
	}
	r.has("s", "one", "two", "three", "four", "five", "six", "seven")
	equal(t, "where a link leads", r.linked("s", linked.ID), "three")
}

// linked returns the text of the message that an id leads to.
func (r *rig) linked(id string, messageID int) string {
	r.T.Helper()
	page, err := r.store.Messages(r.T.Context(), store.MessageFilter{SessionID: id, Limit: 1, Until: messageID, NewestFirst: true, ByID: true})
	must(r.T, err)
	return page.Messages[0].Text
}

func TestAProjectThatMovedGoesOn(t *testing.T) {
	for _, to := range []string{"/src/a", "/src/a-much-longer-name"} {
		r, c := newRig(t), newClaude("s")
		content := c.Turn("one") + c.Turn("two")
		r.put(c.File(), content)
		moved := ".claude/projects/elsewhere/s.jsonl"
		must(t, os.Remove(r.Path(c.File())))
		content = strings.ReplaceAll(content, "/src/shop", to)
		r.put(moved, content)
		three := c.Turn("three")
		r.Append(moved, three)
		r.sync()
		r.has("s", "one", "two", "three")
		s := r.session("s")
		equal(t, "the newer text counts", []any{s.Directory, s.SourceMissing, r.originalsOf("s")}, []any{to, false, []string{content + three}})
	}
}

func (r *rig) copyCase(name string) {
	r.T.Helper()
	must(r.T, os.CopyFS(r.Dir, os.DirFS(filepath.Join(agenttest.Captures(), "..", "cases", name, "home"))))
}

func TestCodexGoesOnInASecondFile(t *testing.T) {
	const id = "00000001-0000-4000-8000-000000000001"
	for first := range 2 {
		r := newRig(t)
		r.copyCase("codex-continued-rollout")
		files, err := filepath.Glob(r.Path(".codex/sessions/*/*/*/*"))
		must(t, err)
		must(t, os.Rename(files[1-first], r.Path("aside")))
		r.sync()
		must(t, os.Rename(r.Path("aside"), files[1-first]))
		r.sync()
		for _, r := range []*rig{r, r.rebuilt()} {
			equal(t, "prompts", r.texts(id, session.Prompt), []string{"Name an apple", "Name a plum", "Name a cherry", "Name a damson instead"})
			equal(t, "session", []any{r.list().Total, r.session(id).Tokens.Input, r.texts(id, session.Notice)}, []any{1, int64(400), []string{"Conversation rewound"}})
		}
	}
}

func TestWholeRecordsOnATornLine(t *testing.T) {
	r := newRig(t)
	r.copyCase("claude-torn-line")
	r.sync()
	equal(t, "the case", []any{r.list().Sessions[0].Prompts, len(r.found("greengages"))}, []any{2, 1})

	c := newClaude("s")
	whole, nested := strings.TrimSpace(c.User(`a "quoted" } and \`)), `{"type":"user","message":{"content":"inner"}}`
	l := newTree(allAgents(agenttest.NewHome(t).Env())).roots[0].log
	for line, want := range map[string][]string{
		whole + whole:                    {whole, whole},
		`{"type":"us` + whole:            {"", whole},
		whole + `{"a":"}`:                {whole, ""},
		whole + `{"a":[` + whole + whole: {whole, "", whole, whole},
		`{"input":` + nested:             {""},
		`}}}`:                            {""},
	} {
		var got []string
		for _, r := range l.untear(record{text: line, kind: corruptRecord}) {
			got = append(got, r.text)
			if r.kind != wholeRecord {
				got[len(got)-1] = ""
			}
			equal(t, "its offset", line[r.offset:][:len(r.text)], r.text)
		}
		equal(t, line, got, want)
	}
}

func TestALargeResultIsKeptWholeFromItsOwnFile(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	const results = ".claude/projects/-src-shop/s/tool-results/"
	spilled := func(id, path string) string {
		return c.Bash(id, "cat") + c.Result(id, "<persisted-output>\nOutput too large (50KB). Full output saved to: "+path+"\n\nPreview (first 2KB):\nstart\n</persisted-output>", false)
	}
	whole := "start" + strings.Repeat(" more", 10_000) + " quince"
	r.Write(results+"b1.txt", whole)
	r.Write("secret", "not the session's")
	r.Write(".claude/projects/-src-shop/other/tool-results/b2.txt", "not the session's")
	must(t, os.Symlink(r.Path("secret"), r.Path(results+"link.txt")))
	r.put(c.File(), c.User("go"), spilled("a", r.Path(results+"b1.txt")), spilled("b", r.Path("secret")), spilled("c", r.Path(results+"link.txt")),
		spilled("d", r.Path(".claude/projects/-src-shop/other/tool-results/b2.txt")), spilled("e", r.Path(results)+"/.."))
	for _, r := range []*rig{r, r.rebuilt()} {
		texts := r.texts("s", session.Result)
		equal(t, "the whole", []any{texts[0] == whole, r.found("quince")}, []any{true, []string{"s"}})
		for _, text := range texts[1:] {
			equal(t, "a forged path leaves the preview", strings.HasPrefix(text, "<persisted-output>"), true)
		}
	}
}

func TestOpenCodeRowsThatWereUndoneOrDeletedAreKept(t *testing.T) {
	r := newRig(t)
	o := r.OpenCode()
	o.Exec(`CREATE TABLE credential (secret TEXT); INSERT INTO credential VALUES ('swordfish')`)
	o.Session("s")
	o.Turn("s", "one")
	kept := o.Now
	o.Turn("s", "two")
	r.sync()
	o.Exec(`DELETE FROM message WHERE time_created > ?`, kept)
	o.Turn("s", "three")
	r.sync()
	before := r.messages("s")
	r.reindex("")
	o.Turn("s", "four")
	r.sync()
	o.Exec(`DELETE FROM session`)
	r.sync()
	r.has("s", "one", "two", "three", "four")
	equal(t, "the same after a reindex", r.messages("s")[:len(before)], before)
	equal(t, "another table", strings.Contains(strings.Join(r.originalsOf("s"), ""), "swordfish"), false)
}

func TestEveryCaptureComesBackFromItsOriginals(t *testing.T) {
	r := newRig(t)
	r.CopyCaptures("claude", "codex", "gemini", "qwen", "opencode")
	r.sync()
	want, fresh := r.everything(), r.rebuilt()
	fresh.index.tree.streams = r.index.tree.streams
	for id, record := range want.Records {
		record.Name, record.SourceMissing = "", true // a snapshot has the names
		want.Records[id] = record
	}
	equal(t, "rebuilt", fresh.everything(), want)

	want = r.everything()
	r.reindex("")
	equal(t, "reindexed", r.everything(), want)
}

func TestADamagedOriginalCostsNoMessage(t *testing.T) {
	for _, transcript := range []string{"still there", "gone"} {
		r, c := newRig(t), newClaude("s")
		r.put(c.File(), c.Turn("one"))
		kept, err := r.kept.Session("s")
		must(t, err)
		path := kept.Originals[0].Path()
		r.Append(c.File(), c.Turn("two"))
		r.sync()
		if transcript == "gone" {
			must(t, os.Remove(r.Path(c.File())))
			r.sync()
		}
		file, err := os.ReadFile(path)
		must(t, err)
		file[len(file)-60] ^= 0xff
		must(t, os.WriteFile(path, file, 0o600))
		r.reindex("s")
		r.has("s", "one", "two")
	}
}

func TestOriginalsThatWereRemovedAreMadeAgain(t *testing.T) {
	r, there, gone := newRig(t), newClaude("there"), newClaude("gone")
	content := there.Turn("one")
	r.put(there.File(), content)
	r.put(gone.File(), gone.Turn("one"))
	must(t, os.Remove(r.Path(gone.File())))
	must(t, os.RemoveAll(string(r.kept)))
	r.restart()
	r.sync()
	r.has("gone", "one")
	equal(t, "from its transcript", r.originalsOf("there"), []string{content})
}
