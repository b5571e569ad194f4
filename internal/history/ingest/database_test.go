package ingest

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

// effort counts what the index asks of a database.
type effort struct {
	Lists, Looks int
	Read         []string
}

// meter lets the database settle, and counts what is asked of it from then on.
func (r *rig) meter() *effort {
	d, e := r.index.tree.databases[0], &effort{}
	d.changedAt = d.changedAt.Add(-time.Minute)
	r.sync()
	d.nextList = time.Now().Add(time.Hour)
	inner := d.Database
	d.List = func(ctx context.Context, tx *sql.Tx) ([]agent.Listing, error) {
		e.Lists++
		return inner.List(ctx, tx)
	}
	d.Grown = func(ctx context.Context, tx *sql.Tx, mark int64) ([]string, int64, error) {
		e.Looks++
		return inner.Grown(ctx, tx, mark)
	}
	d.NewReader = func(id string) agent.Reader {
		e.Read = append(e.Read, id)
		return inner.NewReader(id)
	}
	return e
}

func (r *rig) withSessions(ids ...string) *agenttest.OpenCode {
	o := r.OpenCode()
	for _, id := range ids {
		o.Session(id)
		o.Turn(id, "go")
	}
	return o
}

func TestADatabaseIsReadNewestFirstAndCounted(t *testing.T) {
	r, c := newRig(t), newClaude("c")
	r.withSessions("a", "b", "live", "d")
	r.Write(c.File(), c.Turn("go"))
	r.restart()
	equal(t, "progress", r.index.tree.progress(), session.Progress{Total: 5})
	r.index.tree.checkSessions(map[string]bool{"live": true})
	r.drain()
	equal(t, "order", r.order, []string{"live", "c", "d", "b", "a"})
	r.restart()
	equal(t, "progress after a restart", r.index.tree.progress(), session.Progress{Done: 5, Total: 5, Complete: true})
}

func TestWorkOnADatabaseFollowsWhatChanged(t *testing.T) {
	r := newRig(t)
	o := r.withSessions("a", "b", "c")
	r.sync()
	e := r.meter()
	r.glance()
	equal(t, "while nothing changes", *e, effort{})

	o.Prompt("b", "more")
	response := o.Respond("b")
	r.glance()
	equal(t, "running", r.session("b").Turn.Running, true)
	commits := len(r.order)
	r.glance()
	equal(t, "commits for nothing new", len(r.order), commits)
	o.Complete(response, object{"finish": "stop"})
	r.glance()
	equal(t, "after an update in place", []any{r.session("b").Turn.Outcome, r.session("b").Tokens}, []any{session.Completed, requests(2)})
	equal(t, "effort", *e, effort{Looks: 3, Read: []string{"b", "b", "b"}})
}

func TestANudgeReadsADatabaseAtOnce(t *testing.T) {
	r := newRig(t)
	r.sync()
	r.withSessions("a")
	r.wanted = map[string]bool{"a": true}
	r.index.lookAround(t.Context())
	r.drain()
	equal(t, "prompts", r.session("a").Prompts, 1)
}

func TestWhatChangedInADatabaseWhileWeWereDown(t *testing.T) {
	r := newRig(t)
	o := r.withSessions("renamed", "continued", "asked", "deleted")
	o.Prompt("asked", "again")
	response := o.Respond("asked")
	r.sync()
	equal(t, "title", r.session("renamed").Title, "")

	o.Exec(`UPDATE session SET title = 'VAT' WHERE id = 'renamed'; DELETE FROM session WHERE id = 'deleted'`)
	o.Turn("continued", "again")
	o.Part(response, object{"type": "tool", "tool": "question", "state": object{"status": "running"}})
	r.restart()
	r.drain()
	equal(t, "sessions",
		[]any{r.session("renamed").Title, r.session("continued").Prompts, len(r.session("asked").Turn.Open), r.session("deleted").SourceMissing},
		[]any{"VAT", 2, 1, true})
}

func TestOurCopyOutlivesTheDatabase(t *testing.T) {
	r := newRig(t)
	o := r.withSessions("a", "b")
	r.sync()
	missing := func() []bool { return []bool{r.session("a").SourceMissing, r.session("b").SourceMissing} }
	o.Exec(`DELETE FROM session WHERE id = 'a'`)
	r.sync()
	equal(t, "after a session is deleted", missing(), []bool{true, false})

	must(t, o.DB.Close())
	path := r.Path(agenttest.OpenCodeFile)
	must(t, os.Rename(path, path+".away"))
	r.sync()
	equal(t, "after the database is", missing(), []bool{true, true})
	equal(t, "replies", r.texts("a", session.Reply), []string{"Done: go"})

	must(t, os.Rename(path+".away", path))
	r.sync()
	equal(t, "once it is back", []any{missing(), r.session("b").Prompts}, []any{[]bool{true, false}, 1})
}

func TestNothingIsWrittenBesideADatabase(t *testing.T) {
	r := newRig(t)
	o := r.withSessions("a")
	folder := func() map[string]string {
		files := map[string]string{}
		paths, err := filepath.Glob(r.Path(agenttest.OpenCodeFile) + "*")
		must(t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			must(t, err)
			files[path] = string(content)
		}
		return files
	}
	crashed := folder()
	must(t, o.DB.Close())
	closed := folder()
	equal(t, "files", []int{len(crashed), len(closed)}, []int{3, 1})
	for _, files := range []map[string]string{closed, crashed} {
		for path, content := range files {
			must(t, os.WriteFile(path, []byte(content), 0o600))
		}
		reader := newRig(t)
		reader.env = r.env
		reader.sync()
		equal(t, "prompts", reader.session("a").Prompts, 1)
		equal(t, "the folder", folder(), files)
	}
}

func TestAWriterIsNeitherWaitedForNorHeldUp(t *testing.T) {
	r := newRig(t)
	o := r.withSessions("a")
	o.Exec(`BEGIN IMMEDIATE`)
	o.Turn("a", "uncommitted")
	r.sync()
	equal(t, "prompts", r.session("a").Prompts, 1)
	o.Exec(`COMMIT`)
	r.sync()
	equal(t, "prompts after the commit", r.session("a").Prompts, 2)
	o.Exec(`PRAGMA journal_mode = DELETE`) // fails while another connection is open
}

func TestALockedDatabaseIsReadLater(t *testing.T) {
	r := newRig(t)
	o := r.withSessions("a", "b")
	o.Exec(`PRAGMA journal_mode = DELETE`)
	r.restart()
	o.Exec(`BEGIN EXCLUSIVE; UPDATE session SET title = 'x'`)
	r.sync()
	equal(t, "while locked", []int{r.list().Total, len(r.health("opencode").Problems)}, []int{0, 0})
	o.Exec(`ROLLBACK`)
	r.glance()
	equal(t, "afterwards", []any{r.list().Total, r.index.tree.progress().Complete}, []any{2, true})
}

func TestBadRowsAreSkippedAndReported(t *testing.T) {
	r := newRig(t)
	o := r.withSessions("a")
	o.Exec(`INSERT INTO session VALUES (NULL, NULL, '', '', '', 0, 0), ('odd', 7, x'ff', 1.5, '', 'soon', 'later');
		INSERT INTO message VALUES ('m1', 'a', ?1 + 1, '{broken'), ('m2', 'a', 'whenever', '{}'), ('m3', 'a', ?1 + 2, '{"role":"oracle"}')`, o.Now)
	response := o.Respond("a", object{"type": "hologram"})
	o.Exec(`INSERT INTO part VALUES ('prt_x', ?1, x'00ff'), ('prt_y', ?1, zeroblob(?2))`, response, maxLine+1)
	r.sync()
	o.Turn("a", "after")
	r.sync()
	equal(t, "prompts", r.texts("a", session.Prompt), []string{"go", "after"})

	h, path := r.health("opencode"), r.Path(agenttest.OpenCodeFile)
	equal(t, "health", []any{h.Locations, h.Files, h.LastRead != 0, h.UnknownRecords, h.Problems}, []any{[]Location{{path, true}}, 1, true, 2, []Problem{
		{path + "#a", "rows skipped as not valid JSON: 2", "none needed: the rest was read"},
		{path + "#a", "rows skipped as longer than 32 MiB or 200000 list items: 1", "none needed: the rest was read"},
	}})
}

func TestAnUnreadableDatabaseIsReportedAndLosesNothing(t *testing.T) {
	r := newRig(t)
	must(t, r.withSessions("a").DB.Close())
	r.sync()
	good, err := os.ReadFile(r.Path(agenttest.OpenCodeFile))
	must(t, err)
	r.Write(agenttest.OpenCodeFile, strings.Repeat("not SQLite", 100))
	r.restart()
	r.sync()
	problems := r.health("opencode").Problems
	equal(t, "while broken", []any{len(problems), strings.Contains(problems[0].Reason, "not a database"), r.session("a").SourceMissing, r.index.tree.progress().Complete},
		[]any{1, true, false, true})
	r.Write(agenttest.OpenCodeFile, string(good))
	r.glance()
	equal(t, "problems after a repair", len(r.health("opencode").Problems), 0)
}

func TestAMessageDatedBeforeThoseReadIsNotLost(t *testing.T) {
	r := newRig(t)
	o := r.withSessions("a")
	r.sync()
	o.Now -= time.Hour.Milliseconds()
	o.Turn("a", "the clock went back")
	r.sync()
	equal(t, "counts", []any{r.session("a").Prompts, r.session("a").Tokens}, []any{2, requests(2)})
}

func TestALongSessionIsReadOverManyRounds(t *testing.T) {
	r := newRig(t)
	o := r.withSessions("a")
	for i := range 6 {
		o.Turn("a", fmt.Sprint(i, strings.Repeat(" word", waveBytes/20)))
	}
	r.restart()
	must(t, r.index.round(t.Context()))
	equal(t, "after one round", []bool{r.session("a").Prompts < 7, r.index.tree.progress().Complete}, []bool{true, false})
	r.restart()
	r.drain()
	equal(t, "at the end", []any{r.session("a").Prompts, r.session("a").Tokens}, []any{7, requests(7)})
}

func TestOpenCodeForksCountEachTurnOnce(t *testing.T) {
	for _, asWritten := range []bool{true, false} {
		r := newRig(t)
		o := r.withSessions("z")
		for _, step := range []func(){
			func() { o.Fork("z", "m") }, func() { o.Turn("m", "in the fork") }, func() { o.Fork("m", "a") }, func() { o.Turn("z", "go on") },
		} {
			step()
			if asWritten {
				r.sync()
			}
		}
		r.sync()
		var got []any
		for _, id := range []string{"z", "m", "a"} {
			got = append(got, r.session(id).ForkedFrom, r.session(id).Tokens)
		}
		equal(t, "family", got, []any{"", requests(2), "z", requests(1), "m", requests(0)})
	}
}
