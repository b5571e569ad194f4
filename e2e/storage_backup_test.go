//go:build e2e && linux

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
)

func TestBackUpAndRestore(t *testing.T) {
	t.Parallel()
	p, d := newPast(t)
	d.post("/api/workspaces", map[string]any{"path": p.project, "trusted": true})
	backup := filepath.Join(p.dir, "backups", "first")
	mentions(t, p.cli("backup", backup), "2 sessions", backup)
	equal(t, "the backup's files", []string{"machine-id", "originals", "whowaits.db", "workspaces.json"}, names(t, backup))
	for name, mode := range map[string]fs.FileMode{".": 0o700, "whowaits.db": 0o600} {
		info, err := os.Stat(filepath.Join(backup, name))
		check(t, err)
		equal(t, "the mode of "+name, mode, info.Mode().Perm())
	}
	p.refuses([]string{"backup", backup, "--data", p.data}, "exists already")
	p.refuses([]string{"restore", backup, "--data", p.data}, "running", "stop it")

	d.Stop(syscall.SIGKILL)
	p.files().Append(p.kept.File(), p.kept.Turn("more"))
	p.refuses([]string{"restore", p.project, "--data", p.data}, "whowaits backup")
	mentions(t, p.cli("restore", backup), "2 sessions")
	d = p.serve()
	p.check(d, 2)
	d.stop(syscall.SIGTERM)

	// With no daemon, and then to a new computer that has none of the transcripts.
	second, other := filepath.Join(p.dir, "second"), newWorld(t)
	p.cli("backup", second)
	other.cli("restore", second)
	d = other.serve()
	p.check(d, 2)
	equal(t, "the machine's id", readFile(t, filepath.Join(p.data, "machine-id")), readFile(t, filepath.Join(other.data, "machine-id")))
	mentions(t, get[*document](d, "/api/workspaces").Raw, p.project)
	d.stop(syscall.SIGTERM)

	spoil(t, filepath.Join(backup, "whowaits.db"), func(data []byte) []byte { return data[:len(data)/2] })
	other.refuses([]string{"restore", backup, "--data", other.data}, "malformed")
	p.check(other.serve(), 2)
}

// longOutput is long enough to be left to its original.
func longOutput(word string) string { return strings.Repeat(word+" ", 400) }

func workTurn(c *agenttest.Claude, word string) string {
	return c.User(word) + c.Bash(word, "make") + c.Result(word, longOutput(word), false) + c.Reply("Done")
}

// killAt runs a command, and kills it once something fits a pattern.
func (w *world) killAt(pattern string, args ...string) {
	w.t.Helper()
	p, err := harness.Start(w.command(w.t.Context(), binary, append(args, "--data", w.data)...))
	check(w.t, err)
	defer p.Stop(syscall.SIGKILL)
	for p.Stdout.String()+p.Stderr.String() == "" {
		if found, _ := filepath.Glob(pattern); len(found) > 0 {
			return
		}
		time.Sleep(100 * time.Microsecond)
	}
}

// Two data folders begin alike and go different ways. The backup of one is merged into the other.
func TestRestoreMerges(t *testing.T) {
	t.Parallel()
	eachWriter(t, func(t *testing.T, program string) {
		w := newWorld(t)
		c := &agenttest.Claude{ID: "both", Clock: agenttest.LongAgo()}
		w.write(c.File(), workTurn(c, "first"))
		for _, id := range []string{"deleted-here", "deleted-there", "unpinned"} {
			w.transcript(id)
		}
		w.claudeSays("both", "busy")
		d := w.startProgram(program, "--data", w.data).indexed()
		d.awaitStatus("both", "working")
		w.claudeSays("both", "waiting")
		d.awaitStatus("both", "blocked permission")
		check(t, os.Remove(w.place(".claude/sessions/both.json")))
		entries := d.awaitEntries("both", 2)
		d.patch("/api/agents/unpinned", `{"pinned": true, "title": "Old name"}`)
		stays, revoked := d.pair("stays"), d.pair("revoked")
		d.stop(syscall.SIGTERM)

		there := (&past{world: w, kept: c}).copy(t)
		there.files().Append(c.File(), workTurn(c, "second"))
		only := &agenttest.Claude{ID: "only-there", Clock: agenttest.LongAgo()}
		there.write(only.File(), workTurn(only, "alone"))
		d = there.startProgram(program, "--data", there.data).indexed()
		d.patch("/api/agents/only-there", `{"title": "Named there"}`)
		check(t, d.DeleteSession(t.Context(), "deleted-there"))
		ids := get[*document](d, "/api/agents/only-there/messages").Get("messages.#.[id,text]").Raw
		backup := filepath.Join(w.dir, "backup")
		there.mustRun(program, "backup", backup, "--data", there.data)

		w.files().Append(c.File(), workTurn(c, "third"))
		d = w.startProgram(program, "--data", w.data).indexed()
		d.patch("/api/agents/unpinned", `{"pinned": false, "title": "New name"}`)
		check(t, d.DeleteSession(t.Context(), "deleted-here"))
		d.revoke("revoked")
		before := d.api().Messages("both").Messages
		figures := get[*document](d, "/api/stats").Get("total.working_ms").Raw
		d.stop(syscall.SIGTERM)
		check(t, os.RemoveAll(w.place(".claude")))

		for _, stage := range []string{"unfinished/whowaits.db", "unfinished/originals", "originals/*/only-there*"} {
			w.killAt(filepath.Join(w.data, stage), "restore", backup)
		}
		for range 2 {
			w.cli("restore", backup)
			d = w.serve()
			equal(t, "prompts", []string{"first", "second", "third"}, d.prompts("both"))
			for _, word := range []string{"first", "second", "third"} {
				mentions(t, get[*document](d, "/api/agents/both/messages").Raw, strings.TrimSpace(longOutput(word)))
			}
			for _, m := range before {
				page := d.api().Messages("both", fmt.Sprint("until=", m.ID)).Messages
				equal(t, "where a former id leads", m.Text, page[len(page)-1].Text)
			}
			equal(t, "a session that only the backup had", ids, get[*document](d, "/api/agents/only-there/messages").Get("messages.#.[id,text]").Raw)
			equal(t, "its name", "Named there", d.api().Session("only-there").Title)
			equal(t, "the present name and pin", `["New name",false]`, get[*document](d, "/api/agents/unpinned").Get("[title,pinned]").Raw)
			equal(t, "entries", len(entries), len(d.entries("both")))
			equal(t, "time spent", figures, get[*document](d, "/api/stats").Get("total.working_ms").Raw)
			equal(t, "deleted sessions are there", false, d.has("deleted-here") || d.has("deleted-there"))
			equal(t, "who is let in", [2]bool{true, false}, [2]bool{d.admits(stays), d.admits(revoked)})
			d.stop(syscall.SIGTERM)
		}

		// A later backup carries the deletions and revocations to a new computer.
		later, other := filepath.Join(w.dir, "later"), newWorld(t)
		w.cli("backup", later)
		other.cli("restore", later)
		other.cli("restore", backup)
		d = other.serve()
		equal(t, "there: prompts", []string{"first", "second", "third"}, d.prompts("both"))
		equal(t, "there: what is deleted or revoked is back", false, d.has("deleted-here") || d.admits(revoked))
	})
}

func TestRestoreOfTheFirstFormat(t *testing.T) {
	t.Parallel()
	fixture, w := filepath.Join(root, "testdata", "formats", "0001"), newWorld(t)
	was := recordingOf(t, fixture)
	correctCodexReport(was.Answers)
	backup := filepath.Join(w.dir, "backup")
	check(t, os.CopyFS(backup, os.DirFS(fixture)))
	check(t, os.WriteFile(filepath.Join(backup, "whowaits.db"), readGzip(t, filepath.Join(backup, "whowaits.db.gz")), 0o600))
	w.copyCaptures("codex")
	w.cli("restore", backup)
	w.start(append(fixtureFlags, "--data", w.data)...).settled().checkAnswers(was.Answers)

	was = recordingOf(t, fixture) // with no transcripts, nothing is corrected
	used := newWorld(t)
	used.transcript("own")
	used.serve().stop(syscall.SIGTERM)
	used.cli("restore", backup)
	d := used.start(append(fixtureFlags, "--data", used.data)...).indexed()
	for route := range was.Answers {
		if !strings.Contains(route, "/messages") && !strings.HasSuffix(route, "/answers") && route != "/api/groups" {
			delete(was.Answers, route)
		} else if answer, _ := was.Answers[route].(map[string]any); answer != nil {
			delete(answer, "session") // it is on this machine now
		}
	}
	d.checkAnswers(was.Answers)
	equal(t, "its own session and the backup's device", true, d.has("own") && d.admits(was.Bearer))
}

func TestAKilledBackupLeavesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.copyCaptures()
	w.serve().stop(syscall.SIGTERM)
	backups := filepath.Join(w.dir, "backups")
	strays := func() string {
		found, err := filepath.Glob(filepath.Join(backups, "*unfinished*"))
		check(t, err)
		return difference("what is left", []string(nil), found)
	}
	w.killAt(filepath.Join(backups, "*", "whowaits.db"), "backup", filepath.Join(backups, "killed"))
	eventually(t, strays)

	// After a power cut no process is left to tidy up.
	notes, draft := filepath.Join(w.data, "backing-up"), filepath.Join(backups, "cut.unfinished-x")
	for _, next := range []func(){func() { w.cli("backup", filepath.Join(backups, "next")) }, func() { w.serve() }} {
		check(t, errors.Join(os.MkdirAll(filepath.Join(draft, "originals"), 0o700), os.MkdirAll(notes, 0o700),
			os.WriteFile(filepath.Join(notes, "x"), []byte(draft), 0o600), os.WriteFile(filepath.Join(notes, "x.lock"), nil, 0o600)))
		next()
		eventually(t, strays)
	}
}

func TestImportOfTheFirstFormat(t *testing.T) {
	t.Parallel()
	_, url := pgtest.ForTest(t)
	fixture, w := filepath.Join(root, "testdata", "formats", "0001"), newWorld(t)
	was := recordingOf(t, fixture)
	correctCodexReport(was.Answers)
	check(t, os.CopyFS(w.data, os.DirFS(fixture)))
	database := readGzip(t, w.database()+".gz")
	check(t, os.WriteFile(w.database(), database, 0o600))
	mentions(t, w.join("laptop", url).cli("import"), "Copied")
	maps.DeleteFunc(was.Answers, func(route string, _ any) bool {
		return !strings.Contains(route, "/calls") && !strings.Contains(route, "/messages")
	})
	w.copyCaptures("codex")
	d := w.start(append(fixtureFlags, "--data", w.data)...).settled()
	d.checkAnswers(was.Answers)
	d.stop(syscall.SIGTERM)
	equal(t, "the file is as it was", true, bytes.Equal(database, readFile(t, w.database())))
}

func TestBackupOfASharedDatabase(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	backup := []string{"backup", filepath.Join(w.dir, "backup"), "--data", w.data}
	w.refuses(backup, "no history", "--data")
	w.env = append(w.env, "WHOWAITS_DB=postgres://me@127.0.0.1/whowaits")
	w.refuses(backup, "pg_dump", "originals/", "forgotten.jsonl", "machine-id", "workspaces.json")
}
