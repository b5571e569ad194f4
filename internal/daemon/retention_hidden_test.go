//go:build unix

package daemon

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/session"
)

// onEachDatabase runs a test with the setting for SQLite, and with one for PostgreSQL.
func onEachDatabase(t *testing.T, test func(t *testing.T, db string)) {
	t.Run("SQLite", func(t *testing.T) { test(t, "") })
	t.Run("PostgreSQL", func(t *testing.T) {
		_, url := pgtest.ForTest(t)
		test(t, url)
	})
}

// originalsHold reports whether any original has a word, in its name, its header or its frames.
func (r *rig) originalsHold(word string) (found bool) {
	r.T.Helper()
	decoder, err := zstd.NewReader(nil)
	must(r.T, err)
	defer decoder.Close()
	must(r.T, filepath.WalkDir(r.Path(".local/share/whowaits/originals"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		packed, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		plain, err := decoder.DecodeAll(packed, nil)
		found = found || strings.Contains(entry.Name()+string(packed)+string(plain), word)
		return err
	}))
	return found
}

// hidden returns what each setting hides, as [setting, sessions, only copies].
func (r *rig) hidden() string {
	return r.do("GET", "/api/keeping", "").field("hidden.by.#.[setting,sessions,only_copies]")
}

func (r *rig) startWith(setting, value string) *rig {
	r.T.Helper()
	r.vars["WHOWAITS_"+setting] = value
	return r.start()
}

func (r *rig) removeTranscript(c *agenttest.Claude) {
	r.T.Helper()
	must(r.T, os.Remove(r.Path(c.File())))
}

// zoo is a history whose sessions that say zebra are in one folder, and 40 days old.
type zoo struct {
	*hostRig
	zebras  []string
	renamed *agenttest.Claude
}

// newZoo sets the clock back for a while, so its tests cannot run beside others.
func newZoo(t *testing.T, db string) *zoo {
	t.Helper()
	const age = 40 * 24 * time.Hour
	session.ShiftClock(-age)
	defer session.ShiftClock(age)
	z := &zoo{hostRig: newHostRig(t, "DB="+db)}

	s := z.thread()
	z.await(s.id, "idle")
	s.say("zebra [permission]")
	ask := z.await(s.id, "blocked").Ask
	z.succeed(200, "/api/agents/"+s.id+"/answer", fmt.Sprintf(`{"ask_id":%q,"decision":"allow"}`, ask.ID))
	z.await(s.id, "done")
	s.close()

	write := func(c *agenttest.Claude, parts ...string) {
		z.Write(c.File(), strings.ReplaceAll(strings.Join(parts, ""), "/src/shop", z.dir))
		must(t, os.Chtimes(z.Path(c.File()), c.At, c.At))
	}
	c := &agenttest.Claude{ID: "zebra1", Clock: daysAgo(41)}
	first, middle := c.Turn("zebra first"), c.Turn("zebra middle")
	last := c.User("zebra last") + c.Bash("call", "make zebra") + c.Result("call", strings.Repeat("zebra output\n", 200), false) + c.Reply("Made")
	write(c, first, last)
	z.awaitPrompts(c.ID, 2)
	write(c, first, middle, last) // which gives the last turn new ids
	z.awaitPrompts(c.ID, 3)
	z.delegate(c.ID, "/src/elsewhere", 41)
	fork := &agenttest.Claude{ID: "zebra2", Clock: c.Clock}
	write(fork, strings.ReplaceAll(first, `"sessionId":"zebra1"`, `"sessionId":"zebra2"`), fork.Turn("zebra fork"))
	lost := &agenttest.Claude{ID: "zebra3", Clock: daysAgo(42)}
	write(lost, lost.Turn("zebra lost"), lost.Bash("lost", "cat zebra"), lost.Result("lost", strings.Repeat("zebra stripe\n", 200), false))
	z.start()
	z.removeTranscript(lost)
	z.eventually("its transcript is missed", func() bool { return z.do("GET", "/api/agents/zebra3", "").field("source_missing") == "true" })

	group := z.do("POST", "/api/groups", agenttest.Line(object{"directory": z.dir, "name": "Stripes"})).field("id")
	z.edit(c.ID, fmt.Sprintf(`{"title":"My zebra","group":%q}`, group))
	z.edit(lost.ID, `{"archived":true}`)
	z.stop()
	z.aged("horse", 1)
	z.zebras, z.renamed = []string{s.id, c.ID, "ofzebra1", fork.ID, lost.ID}, c
	return z
}

// passing matches what differs between two starts, or two moments.
var passing = regexp.MustCompile(`"(catalog_version|catalogVersion)":\{[^}]*\}|"(edits|edition|now|until|to|generated_at)":("[0-9.]*"|[0-9.]+)`)

var statsOfAll = "/api/stats?from=" + daysAgo(50).At.Format(time.DateOnly)

// answers returns all that the API says of the history, by path.
func (z *zoo) answers() map[string]string {
	z.T.Helper()
	paths := []string{
		"/api/agents", "/api/agents?archived=true", "/api/agents?pinned=true", "/api/agents?parent=zebra1", "/api/groups", "/api/timeline",
		"/timeline", statsOfAll, "/api/search?q=zebra", "/api/search?q=stripe", "/api/search?q=Delegated", "/api/search/facets",
		"/api/digest?since=1", "/api/notifications/log", strings.TrimSuffix(z.liveState, "/live-state"),
		"/api/agents/zebra1/messages?from=4&until=4",
	}
	for _, id := range z.zebras {
		for _, route := range []string{"", "/messages?inherited=true", "/calls", "/forks", "/answers"} {
			paths = append(paths, "/api/agents/"+id+route)
		}
		paths = append(paths, "/api/search?q=zebra&session_id="+id, "/api/timeline?session_id="+id)
	}
	all := map[string]string{}
	for _, path := range paths {
		a := z.do("GET", path, "")
		all[path] = fmt.Sprint(a.Status, " ", passing.ReplaceAllString(a.Body, ""))
	}
	return all
}

func (z *zoo) wholeAnswers() map[string]string {
	z.T.Helper()
	all := z.answers()
	for path, answer := range all {
		if !strings.HasPrefix(answer, "200 ") {
			z.T.Fatalf("%s: %s", path, answer)
		}
	}
	return all
}

func (z *zoo) expectNoZebra(when string) {
	z.T.Helper()
	all := z.answers()
	all["live"] = z.do("GET", "/api/live", "").Body
	for path, answer := range all {
		if strings.Contains(answer, "zebra") || strings.Contains(answer, z.zebras[0]) || strings.Contains(answer, "/src/elsewhere") {
			z.T.Errorf("%s, %s has %.200s", when, path, answer)
		}
	}
	equal(z.T, when+", the figures", z.do("GET", statsOfAll, "").field("[total.tokens.output,total.waits,all_projects]"), `[5,0,["/src/shop"]]`)
}

func TestUndoingASettingBringsEverythingBack(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db string) {
		z := newZoo(t, db)
		for _, mistake := range [][2]string{{"RETENTION_DAYS", "18"}, {"EXCLUDE", z.dir}} {
			setting, value := mistake[0], mistake[1]
			z.start()
			if setting == "EXCLUDE" { // a pinned session would not have expired
				z.edit(z.zebras[0], `{"pinned":true}`)
			}
			before := z.wholeAnswers()
			for _, when := range []string{"at first", "at the next start"} {
				z.startWith(setting, value)
				z.expectNoZebra(setting + " " + when)
				equal(t, "hidden "+when, z.hidden(), fmt.Sprintf(`[[%q,4,2]]`, strings.ToLower(setting)))
			}
			z.startWith(setting, "")
			equal(t, "hidden once "+setting+" is undone", z.hidden(), "[]")
			equal(t, "once "+setting+" is undone", z.answers(), before)
		}
		z.succeed(200, "/api/reindex", "{}")
		before := z.wholeAnswers()
		z.eventually("all is read again", func() bool { return z.live().Index.Complete })
		equal(t, "after a reindex", z.answers(), before)
	})
}

func TestPruningDestroysWhatIsHidden(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db string) {
		z := newZoo(t, db)
		z.startWith("EXCLUDE", z.dir)
		z.removeTranscript(z.renamed)
		z.eventually("a transcript that goes meanwhile is missed", func() bool { return z.hidden() == `[["exclude",4,3]]` })
		operator := z.pair("operator")
		for _, method := range []string{"GET", "DELETE"} {
			equal(t, method, z.do(method, "/api/keeping/hidden", "", "Authorization", operator).refusal(), "403 admin_only")
		}
		equal(t, "doctor", z.do("GET", "/api/sources", "").field(`sources.#(name=="hidden").checks.#.[name,state]`), `[["exclude","attention"]]`)
		listed := z.do("GET", "/api/keeping/hidden", "")
		equal(t, "listed", listed.field("sessions.#.title"), `["zebra [permission]","zebra fork","My zebra","zebra lost"]`)
		equal(t, "kept until then", z.originalsHold("zebra"), true)

		equal(t, "pruned", z.do("DELETE", "/api/keeping/hidden", "").Body, listed.Body)
		equal(t, "left", []any{z.hidden(), z.originalsHold("zebra"), z.originalsHold("horse")}, []any{"[]", false, true})
		z.startWith("EXCLUDE", "")
		equal(t, "only a transcript brings one back", z.stored(z.zebras[0]+" zebra1 zebra2 zebra3"), "zebra2")
	})
}

// passTime restarts the daemon as if it were later. A shifted clock would
// count as one that has jumped, so the dates in the database are moved back instead.
func (r *rig) passTime(db string, by time.Duration) {
	r.T.Helper()
	r.stop()
	r.execute(db, fmt.Sprint(`UPDATE hidden SET destroy_at = destroy_at - `, by.Milliseconds()))
	r.execute(db, fmt.Sprint(`UPDATE retention SET since = since - `, by.Milliseconds()))
	r.start()
}

func TestAfterSevenDaysASettingIsNoSlip(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, func(t *testing.T, db string) {
		r := newRig(t)
		r.vars["WHOWAITS_DB"] = db
		zebra := r.aged("zebra", 40)
		r.aged("okapi", 20)
		r.aged("quagga", 40)
		r.aged("horse", 1)
		r.start().removeTranscript(zebra)
		r.edit("okapi", `{"pinned":true}`)
		r.edit("quagga", `{"pinned":true}`)
		r.startWith("RETENTION_DAYS", "18")

		r.passTime(db, store.Grace-time.Hour)
		equal(t, "an hour before", []any{r.hidden(), r.originalsHold("zebra")}, []any{`[["retention_days",1,1]]`, true})
		r.passTime(db, 2*time.Hour)
		r.eventually("it is destroyed", func() bool {
			return r.hidden() == "[]" && r.do("GET", "/api/keeping/hidden", "").field("removing") == "0"
		})
		equal(t, "its original", r.originalsHold("zebra"), false)

		// The okapi has expired since the period was set, and the quagga had before.
		r.edit("okapi", `{"pinned":false}`)
		r.edit("quagga", `{"pinned":false}`)
		r.start().eventually("the originals are removed", func() bool { return r.do("GET", "/api/keeping/hidden", "").field("removing") == "0" })
		equal(t, "hidden first", []any{r.do("GET", "/api/keeping/hidden", "").field("sessions.#.id"), r.originalsHold("okapi")}, []any{`["quagga"]`, false})
		equal(t, "undone", r.startWith("RETENTION_DAYS", "").stored("zebra quagga horse"), "quagga horse")
	})
}

func TestASubagentThatIsHiddenAlone(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, func(t *testing.T, db string) {
		r := newRig(t)
		r.vars["WHOWAITS_DB"] = db
		r.aged("horse", 1)
		r.delegate("horse", "/src/client", 1)
		r.start()
		must(t, os.RemoveAll(r.Path(".claude/projects/-src-shop/horse")))
		listed := func() string { return r.do("GET", "/api/keeping/hidden", "").field("sessions.#.id") }

		r.startWith("EXCLUDE", "/src/client")
		equal(t, "it is counted", []string{listed(), r.hidden()}, []string{`["ofhorse"]`, `[["exclude",1,1]]`})
		r.startWith("EXCLUDE", "/src/client,/src/shop")
		equal(t, "with its parent", listed(), `["horse"]`)
		r.vars["WHOWAITS_EXCLUDE"] = "/src/shop"
		equal(t, "it stays out with its parent", r.startUnindexed().stored("horse ofhorse"), "")
		equal(t, "undone", r.startWith("EXCLUDE", "").stored("horse ofhorse"), "horse ofhorse")

		r.startWith("EXCLUDE", "/src/client")
		equal(t, "delete", r.do("DELETE", "/api/agents/horse", "").Status, 204)
		r.eventually("the originals are removed", func() bool { return r.do("GET", "/api/keeping/hidden", "").field("removing") == "0" })
		equal(t, "it is deleted with its parent", []any{listed(), r.originalsHold("Delegated")}, []any{"[]", false})
		equal(t, "for good", r.startWith("EXCLUDE", "").stored("horse ofhorse"), "")
	})
}

func TestAnExcludedFolderLeavesNoOriginal(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	queued := func(c *agenttest.Claude, text string) string {
		return agenttest.Line(object{"type": "queue-operation", "operation": "enqueue", "sessionId": c.ID, "content": text})
	}
	c := &agenttest.Claude{ID: "one"}
	r.Write(c.File(), queued(c, "zebra"), c.Turn("zebra"))
	r.delegate(c.ID, "/src/elsewhere", 0)
	long := &agenttest.Claude{ID: "long"} // more than one round passes before it names its folder
	r.Write(long.File(), strings.Repeat(queued(long, strings.Repeat("zebra ", 10_000)), 100), long.Turn("zebra"))
	slow := &agenttest.Claude{ID: "slow"}
	r.Write(slow.File(), queued(slow, "zebra"))
	kept := &agenttest.Claude{ID: "kept"}
	r.Write(kept.File(), strings.ReplaceAll(kept.Turn("horse"), "/src/shop", "/src/stable"))
	r.startWith("EXCLUDE", "/src/shop")
	expectNone := func(when string) {
		t.Helper()
		held := slices.DeleteFunc([]string{"zebra", "Delegated", "horse"}, func(word string) bool { return !r.originalsHold(word) })
		equal(t, when, []any{held, r.hidden(), r.history("")}, []any{[]string{"horse"}, "[]", `[[],[],["kept"],1]`})
	}
	expectNone("at first")

	r.Append(slow.File(), slow.Turn("zebra"))
	r.Append(kept.File(), kept.Turn("horse"))
	r.awaitPrompts(kept.ID, 2)
	r.start()
	expectNone("once all have named their folder")
}

// execute runs a statement in the database of a daemon that has stopped.
func (r *rig) execute(url, statement string) {
	r.T.Helper()
	driver := "pgx"
	if url == "" {
		driver, url = "sqlite", r.Path(".local/share/whowaits/whowaits.db")
	}
	db, err := sql.Open(driver, url)
	must(r.T, err)
	_, err = db.ExecContext(r.T.Context(), statement)
	must(r.T, errors.Join(err, db.Close()))
}
