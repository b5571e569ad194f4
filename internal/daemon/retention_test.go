package daemon

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
)

func daysAgo(days int) agenttest.Clock {
	return agenttest.Clock{At: time.Now().AddDate(0, 0, -days)}
}

// aged writes a session of one turn that is some days old, as is its file.
func (r *rig) aged(id string, days int) *agenttest.Claude {
	c := &agenttest.Claude{ID: id, Clock: daysAgo(days)}
	r.Write(c.File(), c.Turn("About "+id))
	must(r.T, os.Chtimes(r.Path(c.File()), c.At, c.At))
	return c
}

// delegate writes a subagent of parent, named after it, that ran in directory.
func (r *rig) delegate(parent, directory string, days int) {
	c := &agenttest.Claude{ID: parent, Clock: daysAgo(days)}
	name := ".claude/projects/-src-shop/" + parent + "/subagents/agent-of" + parent + ".jsonl"
	r.Write(name, c.Record("user", object{
		"uuid": "of" + parent, "cwd": directory, "isSidechain": true, "agentId": "of" + parent,
		"message": object{"role": "user", "content": "Delegated"},
	}))
	must(r.T, os.Chtimes(r.Path(name), c.At, c.At))
}

// stored returns those of the ids that are in the store.
func (r *rig) stored(ids string) string {
	var have []string
	for id := range strings.FieldsSeq(ids) {
		if r.do("GET", "/api/agents/"+id, "").Status == 200 {
			have = append(have, id)
		}
	}
	return strings.Join(have, " ")
}

func TestRetention(t *testing.T) {
	t.Parallel()
	const all = "new ofnew old ofold older pinned running lost copied named"
	r := newRig(t)
	r.aged("new", 1)
	r.delegate("new", "/src/shop", 50)
	old := r.aged("old", 40)
	r.delegate("old", "/src/shop", 41)
	r.aged("older", 100)
	r.aged("pinned", 100)
	r.aged("running", 100)
	lost := r.aged("lost", 40)
	copied := &agenttest.Claude{ID: "copied", Clock: daysAgo(100)} // only its file is new
	r.Write(copied.File(), copied.Turn("Copied"))
	named := &agenttest.Codex{ID: "named", Clock: daysAgo(40)}
	r.Write(named.File(), named.Meta(nil), named.Turn("Go"))
	r.Write(".codex/session_index.jsonl", agenttest.Line(object{"id": "named", "thread_name": "From the index"}))
	r.claudeSays("running", "idle", daysAgo(100).At)
	r.start()
	equal(t, "forever", r.stored(all), all)
	r.edit("pinned", `{"pinned":true}`)
	r.edit("old", `{"title":"Mine"}`)
	must(t, os.Remove(r.Path(lost.File())))

	r.vars["WHOWAITS_RETENTION_DAYS"] = "30"
	for _, when := range []string{"at first", "at the next start"} {
		r.start()
		equal(t, when, []string{r.stored(all), r.found("old"), r.history("")}, []string{
			"new ofnew pinned running", "[]", `[["running"],["pinned"],["new","pinned"],2]`,
		})
	}
	equal(t, "in force", r.do("GET", "/api/keeping", "").field("[retention_days,exclude]"), "[30,[]]")

	old.Clock = agenttest.Clock{}
	r.Append(old.File(), old.Turn("Again"))
	r.eventually("a resumed session is back", func() bool { return r.stored("old ofold") == "old ofold" })
	r.eventually("its new turn is read", func() bool { return r.do("GET", "/api/agents/old", "").field("prompts") != "1" })
	equal(t, "whole", r.do("GET", "/api/agents/old", "").field("[title,prompts]"), `["Mine",2]`)

	r.vars["WHOWAITS_RETENTION_DAYS"] = "60"
	r.start()
	equal(t, "lengthened", r.stored(all), "new ofnew old ofold pinned running lost named")
	equal(t, "with its name", r.do("GET", "/api/agents/named", "").field("title"), "From the index")

	r.claudeSays("older", "idle", time.Now())
	r.eventually("one that is only opened is back", func() bool { return r.do("GET", "/api/agents/older", "").field("prompts") == "1" })
}

func TestOldTranscriptsAreNeverImported(t *testing.T) {
	t.Parallel()
	const all = "new ofnew old ofold row"
	r := newRig(t)
	r.aged("new", 1)
	r.delegate("new", "/src/shop", 50)
	must(t, os.Chtimes(r.Path(".claude/projects/-src-shop/new.jsonl"), daysAgo(60).At, daysAgo(60).At)) // read after its subagent
	old := r.aged("old", 40)
	r.Append(old.File(), strings.Repeat(old.Turn(strings.Repeat("zebra ", 10_000)), 40)) // more than one round
	must(t, os.Chtimes(r.Path(old.File()), old.At, old.At))
	r.delegate("old", "/src/shop", 41)
	o := r.OpenCode()
	o.Session("row")
	o.Turn("row", "zebra")
	r.vars["WHOWAITS_RETENTION_DAYS"] = "30"
	equal(t, "kept", r.start().stored(all), "new ofnew")
	r.neverStoredZebra()
	delete(r.vars, "WHOWAITS_RETENTION_DAYS")
	equal(t, "forever", r.start().stored(all), all)
}

// neverStoredZebra fails if the database's files hold that word, even in a freed page.
func (r *rig) neverStoredZebra() {
	r.T.Helper()
	r.stop()
	files, err := filepath.Glob(r.Path(".local/share/whowaits/whowaits.db*"))
	must(r.T, err)
	equal(r.T, "a database", len(files) > 0, true)
	for _, file := range files {
		content, err := os.ReadFile(file)
		must(r.T, err)
		equal(r.T, file+" holds it", bytes.Contains(content, []byte("zebra")), false)
	}
}

func TestExcludedFolders(t *testing.T) {
	t.Parallel()
	const all = "private ofprivate beside ofbeside"
	r := newRig(t)
	write := func(id, directory, prompt string) {
		c := &agenttest.Claude{ID: id}
		r.Append(c.File(), strings.ReplaceAll(c.Turn(prompt), "/src/shop", directory))
	}
	write("private", "/src/client/api", "zebra")
	r.delegate("private", "/src/other", 0)
	write("beside", "/src/clients", "horse")
	r.delegate("beside", "/src/client", 0)
	r.vars["WHOWAITS_EXCLUDE"] = "/src/client/"
	r.start()
	r.claudeSays("unwritten", "busy", time.Now(), "cwd", "/src/client/zebra")
	r.await("unwritten", "working")
	r.claudeSays("unwritten", "waiting", time.Now(), "cwd", "/src/client/zebra")
	equal(t, "the live view", r.await("unwritten", "blocked").Directory, "/src/client/zebra")
	equal(t, "excluded", []string{r.stored(all + " unwritten"), r.history("")}, []string{"beside", `[[],[],["beside"],1]`})
	r.neverStoredZebra()

	delete(r.vars, "WHOWAITS_EXCLUDE")
	r.start()
	equal(t, "lifted", []string{r.stored(all), r.found("zebra")}, []string{all, `["private"]`})
	r.claudeSays("private", "busy", time.Now(), "cwd", "/src/client/api")
	r.await("private", "working")

	r.vars["WHOWAITS_EXCLUDE"] = "/src/client"
	r.start()
	equal(t, "added", []string{r.stored(all), r.found("zebra"), r.do("GET", "/api/timeline", "").field("entries")}, []string{"beside", "[]", "[]"})
}

func TestHostingInAnExcludedFolder(t *testing.T) {
	t.Parallel()
	r := newHostRig(t)
	r.vars["WHOWAITS_EXCLUDE"] = r.dir
	r.start()
	s := r.thread()
	equal(t, "it works", s.turn("zebra"), "You said: zebra")
	equal(t, "stored", r.stored(s.id), "")
	s.close()
	r.neverStoredZebra()
}

func TestRetentionSparesAHostedSession(t *testing.T) {
	t.Parallel()
	r := newHostRig(t, "RETENTION_DAYS=30")
	s := r.thread()
	r.aged(s.id, 100)
	r.eventually("its old transcript is stored", func() bool { return r.do("GET", "/api/agents/"+s.id, "").field("prompts") == "1" })
}
