package ingest

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// diaryParser reads a made-up agent's transcripts. Its first version misreads all that is generated.
type diaryParser struct{ version int }

func (p *diaryParser) Parse(line string, b *session.Batch) {
	r := gjson.Parse(line)
	at, text := session.Time(r.Get("at").Int()), r.Get("text").Str
	b.Details.Directory = "/src/shop"
	if r.Get("generated").Bool() && p.version > 1 {
		return
	}
	switch kind := r.Get("is").Str; kind {
	case "title":
		b.Details.Title = text
	case "parent":
		b.Details.ParentID = text
	case "fork":
		b.Details.DeclaredFork = text
	case "helper":
		b.Details.Helper = p.version > 1
	case "date":
		b.Touch(at)
	case "prompt":
		b.Add(session.Message{Kind: session.Prompt, At: at, Text: text})
	default:
		b.Add(session.Message{Kind: session.Call, At: at, Text: text, Tool: kind, CallID: text})
	}
}

func diary(home string, version int) func(*agent.Agent) {
	return func(a *agent.Agent) {
		*a = agent.Agent{Name: "diary", ParserVersion: version, Logs: []agent.Log{{
			Root: filepath.Join(home, "diary"), Match: func(string) bool { return true },
			Identify:  func(path, _ string) string { id, _, _ := strings.Cut(filepath.Base(path), "."); return id },
			NewParser: func(string, string) agent.Parser { return &diaryParser{version} },
		}}}
	}
}

// writeDiaries writes a file for each name, with a record for each "IS TEXT". One that begins with ! is generated.
func writeDiaries(home agenttest.Home, files [][]string) {
	at := agenttest.LongAgo().At.UnixMilli()
	for _, file := range files {
		var lines []string
		for _, record := range file[1:] {
			record, generated := strings.CutPrefix(record, "!")
			is, text, _ := strings.Cut(record, " ")
			at += 1000
			lines = append(lines, agenttest.Line(object{"is": is, "text": text, "at": at, "generated": generated}))
		}
		name := "diary/" + file[0] + ".jsonl"
		home.Write(name, lines...)
		// A diary has no Key, so only its files' times order them, and two writes may share a millisecond.
		must(home.T, os.Chtimes(home.Path(name), time.Time{}, time.UnixMilli(at)))
	}
}

// toFormatOne leaves r's data as migration 0002 finds it: with cursors in the agents' own files, and no originals.
func (r *rig) toFormatOne() {
	r.T.Helper()
	db, err := sql.Open("sqlite", store.SQLiteDSN(filepath.Join(filepath.Dir(string(r.kept)), "test.db")))
	must(r.T, err)
	defer db.Close()
	_, err = db.ExecContext(r.T.Context(), `DELETE FROM originals; UPDATE cursors SET version = 0, messages = 0, originals = NULL`)
	must(r.T, err)
	must(r.T, os.RemoveAll(string(r.kept)))
}

// shown returns what a user can learn of some sessions, but for message ids, which last through a reindex.
func (r *rig) shown(ids ...string) map[string]any {
	r.T.Helper()
	stats, err := r.store.Stats(r.T.Context(), store.StatsFilter{Borders: []session.Time{0, session.Now()}})
	must(r.T, err)
	page := r.list()
	var listed []string
	for i := range page.Sessions {
		listed = append(listed, page.Sessions[i].ID)
	}
	all := map[string]any{"listed": listed, "total": page.Total, "clients": page.Clients, "stats": stats, "found": r.found("quince")}
	for _, id := range ids {
		record := r.session(id)
		record.FirstSeen, record.Numbering = 0, ""
		var messages []session.Message
		for _, m := range r.messages(id) {
			messages = append(messages, m.Message)
		}
		all["session "+id] = []any{record, messages, len(r.originalsOf(id))}
	}
	return all
}

func TestANewParserLeavesWhatAFreshIndexHas(t *testing.T) {
	files := [][]string{
		{"script", "prompt go", "!exec quince", "shell ls", "!prompt quince"},
		{"titled", "prompt go", "!title Quince"},
		{"dated", "!date", "prompt go", "!date"},
		{"adopted", "!parent script", "prompt go"},
		{"forked", "!fork script", "prompt go"},
		{"helper", "helper", "shell ls"},
		{"child", "parent empty", "shell ls"},
		{"touched", "!date"},
		{"empty", "!title Quince", "!prompt quince"},
	}
	var ids []string
	for _, file := range files {
		ids = append(ids, file[0])
	}
	for name, age := range map[string]func(*rig){"today's data": func(*rig) {}, "format 1": (*rig).toFormatOne} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			writeDiaries(r.Home, files)
			r.upgrade = diary(r.Dir, 1)
			r.sync()
			equal(t, "misread", []int{r.list().Total, len(r.found("quince"))}, []int{7, 3})
			age(r)
			r.upgrade = diary(r.Dir, 2)
			r.restart()
			r.sync()

			fresh := newRigAt(t, r.Home, filepath.Join(t.TempDir(), "test.db"), "m")
			fresh.upgrade = r.upgrade
			fresh.sync()
			equal(t, "corrected", r.shown(ids...), fresh.shown(ids...))
			equal(t, "listed", r.shown()["listed"], any([]string{"child", "forked", "adopted", "dated", "titled", "script"}))
		})
	}
}

func TestWhatFormatOneMisreadGoesWhenItsTranscriptTurnsUp(t *testing.T) {
	r := newRig(t)
	writeDiaries(r.Home, [][]string{{"s.1", "prompt one", "!exec quince", "!title Quince"}, {"s.2", "prompt two"}})
	first, second, aside := r.Path("diary/s.1.jsonl"), r.Path("diary/s.2.jsonl"), r.Path("aside")
	must(t, os.Rename(second, aside))
	r.upgrade = diary(r.Dir, 1)
	r.sync()
	r.toFormatOne()

	must(t, os.Rename(aside, second))
	must(t, os.Rename(first, aside))
	r.upgrade = diary(r.Dir, 2)
	r.restart()
	r.sync()
	equal(t, "while it is away", []any{r.texts("s", session.Prompt), r.texts("s", session.Call), r.session("s").Title},
		[]any{[]string{"one", "two"}, []string{"quince"}, "Quince"})

	must(t, os.Rename(aside, first))
	r.sync()
	equal(t, "once it is back", []any{r.texts("s", session.Prompt), r.texts("s", session.Call), r.session("s").Title, len(r.originalsOf("s"))},
		[]any{[]string{"one", "two"}, []string{}, "", 2})
}

func TestFormatOneKeepsOnlyWhatRowsAndDocumentsHaveLost(t *testing.T) {
	for name, write := range map[string]func(*rig){
		"rows": func(r *rig) {
			db := r.OpenCode()
			db.Session("s")
			db.Turn("s", "one")
		},
		"a document": func(r *rig) {
			g := &agenttest.Gemini{ID: "s", Clock: agenttest.LongAgo()}
			r.Write(strings.TrimSuffix(g.File(), "l"), `{"sessionId": "s", "messages": [`, g.User("one"), ",", g.Reply("Done: one"), "]}")
		},
	} {
		for _, lost := range [][]string{nil, {"undone since"}} {
			r := newRig(t)
			write(r)
			r.sync()
			at := r.messages("s")[0].At
			var stored session.Batch
			stored.Add(session.Message{Kind: session.Prompt, At: at, Text: "misread"})
			for _, text := range lost {
				stored.Add(session.Message{Kind: session.Prompt, At: at + 3_600_001, Text: text})
			}
			_, err := r.store.Ingest(t.Context(), []store.Update{{SessionID: "s", Batch: stored}})
			must(t, err)
			r.toFormatOne()
			r.restart()
			r.sync()
			equal(t, name, []any{r.texts("s", session.Prompt), len(r.originalsOf("s"))}, []any{append([]string{"one"}, lost...), 1 + len(lost)})
		}
	}
}

func TestOurOwnLinesKeepAHelperAndALink(t *testing.T) {
	r := newRig(t)
	b := session.Batch{Details: session.Details{Client: "diary", Helper: true}}
	link := &session.Link{URL: "https://example.com/pull/1"}
	b.Add(session.Message{Kind: session.Notice, At: 1000, Text: "Opened", Link: link})
	_, err := r.store.Ingest(t.Context(), []store.Update{{SessionID: "s", Batch: b}})
	must(t, err)
	r.sync()
	rebuilt := r.rebuilt()
	equal(t, "rebuilt", []any{rebuilt.session("s").Helper, rebuilt.messages("s")[0].Link}, []any{true, link})
}
