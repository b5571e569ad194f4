package ingest

import (
	"database/sql"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// backlogOf writes n sessions of one turn, and returns their transcripts by id.
func (r *rig) backlogOf(n int) map[string]string {
	all := map[string]string{}
	for i := range n {
		id := fmt.Sprint("s", i)
		all[id] = newClaude(id).Turn("prompt of " + id)
		r.Write(".claude/projects/p/"+id+".jsonl", all[id])
	}
	return all
}

func (r *rig) firstOriginal(id string) string {
	original, err := r.kept.Open(id, 1)
	if err != nil {
		return err.Error()
	}
	defer original.Close()
	content, _ := io.ReadAll(original.From(0))
	return string(content)
}

func TestEachWaveIsInItsOriginalsBeforeItIsStored(t *testing.T) {
	r := newRig(t)
	all := r.backlogOf(2*waveFiles + 10)
	r.restart()
	r.store.OnCommit(func(c store.Commit) {
		records, _ := c.Records()
		for _, record := range records {
			if got := r.firstOriginal(record.ID); got != all[record.ID] {
				t.Errorf("%s was stored while its original held %q", record.ID, got)
			}
		}
	})
	r.drain()
	for id := range all {
		equal(t, id, r.texts(id, session.Prompt), []string{"prompt of " + id})
	}
	equal(t, "complete", r.index.tree.progress().Complete, true)
}

func TestWavesThatTheStoreRefusesAreReadAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	r := newRigAt(t, agenttest.NewHome(t), path, "m")
	all := r.backlogOf(waveFiles + 10)
	r.restart()
	db, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(60000)")
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `CREATE TRIGGER refuse BEFORE INSERT ON cursors BEGIN SELECT RAISE(ABORT, 'refused'); END`)
	must(t, err)
	if err := r.index.round(t.Context()); err == nil || !strings.Contains(err.Error(), "refused") {
		t.Fatalf("the round ended with %v", err)
	}
	_, err = db.ExecContext(t.Context(), `DROP TRIGGER refuse`)
	must(t, err)
	r.drain()
	for id, transcript := range all {
		equal(t, id, []any{r.texts(id, session.Prompt), r.firstOriginal(id)}, []any{[]string{"prompt of " + id}, transcript})
	}
	equal(t, "complete", r.index.tree.progress().Complete, true)
}

func TestWhatChangesDuringABacklogHolds(t *testing.T) {
	path, home := filepath.Join(t.TempDir(), "test.db"), agenttest.NewHome(t)
	r, other := newRigAt(t, home, path, "m"), newRigAt(t, home, path, "other")
	all := r.backlogOf(manyFiles)
	r.restart()
	must(t, r.index.learnKnown(t.Context()))
	other.sync()
	must(t, other.store.Delete(t.Context(), "s7"))
	r.drain()
	r.restart()
	r.drain()
	delete(all, "s7")
	for id := range all {
		equal(t, id, r.texts(id, session.Prompt), []string{"prompt of " + id})
	}
	kept, err := r.kept.Session("s7")
	must(t, err)
	equal(t, "sessions, and originals of the deleted one", [2]int{r.list().Total, len(kept.Originals)}, [2]int{len(all), 0})
}

func TestLongFilesShareTheWavesOfABacklog(t *testing.T) {
	r := newRig(t)
	all := r.backlogOf(20)
	const turns = 25
	for _, id := range []string{"long", "longer"} {
		c := newClaude(id)
		for i := range turns {
			all[id] += c.Turn(fmt.Sprint(i, strings.Repeat(" word", leastCopy/50)))
		}
		r.Write(".claude/projects/p/"+id+".jsonl", all[id])
	}
	r.sync()
	for id, transcript := range all {
		equal(t, "the original of "+id+" is whole", r.firstOriginal(id) == transcript, true)
	}
	equal(t, "prompts", [2]int{r.session("long").Prompts, r.session("longer").Prompts}, [2]int{turns, turns})
}

func TestACrowdedRecordIsKeptAndNotRead(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	items := strings.Repeat(`"a",`, agent.MaxItems) + `"a"`
	transcript := c.Turn("before") + `{"type":"assistant","message":{"content":[` + items + "]}}\n" + c.Turn("after")
	document := `{"sessionId":"g","messages":[` + items + "]}"
	r.Write(".claude/projects/p/s.jsonl", transcript)
	r.Write(".gemini/tmp/p/chats/session-g.json", document)
	r.sync()
	equal(t, "prompts", r.texts("s", session.Prompt), []string{"before", "after"})
	for id, content := range map[string]string{"s": transcript, "g": document} {
		equal(t, "notices", r.texts(id, session.Notice), []string{"A record of over 200000 list items was left out here"})
		equal(t, "skipped, and kept", []any{r.skipped(id).Oversized, r.firstOriginal(id) == content}, []any{1, true})
	}
}
