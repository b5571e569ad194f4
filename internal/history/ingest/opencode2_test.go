package ingest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestRecordedOpenCode2Sessions(t *testing.T) {
	var expected struct {
		Sessions []struct {
			Home, Cwd string
			ID        string `json:"session_id"`
			Prompts   []string
			Calls     int `json:"tool_calls"`
			Errors    int `json:"tool_errors"`
			Tokens    struct {
				Input, Output int64
				CacheRead     int64 `json:"cache_read"`
			}
			RenamedTo  string `json:"renamed_to"`
			ForkedFrom string `json:"forked_from"`
			SubagentOf string `json:"subagent_of"`
		}
	}
	data, err := os.ReadFile(filepath.Join(agenttest.OpenCode2Recordings(), "expected.json"))
	must(t, err)
	must(t, json.Unmarshal(data, &expected))
	for home, count := range map[string]int{"fresh": 4, "upgraded": 3} {
		r := newRig(t)
		r.CopyOpenCode2(home)
		r.sync()
		checked := 0
		for _, want := range expected.Sessions {
			if want.Home != home {
				continue
			}
			checked++
			got, prompts := r.session(want.ID), []string{}
			for _, m := range r.messages(want.ID) {
				if m.Kind == session.Prompt && m.Seq > got.Inherited {
					prompts = append(prompts, m.Text)
				}
			}
			equal(t, want.ID,
				[]any{got.Directory, got.ForkedFrom, got.ParentID, prompts, got.Prompts, got.Calls, got.Errors, got.Tokens, got.Turn.Running},
				[]any{
					want.Cwd, want.ForkedFrom, want.SubagentOf, want.Prompts, len(want.Prompts), want.Calls, want.Errors,
					session.Tokens{Input: want.Tokens.Input, Output: want.Tokens.Output, CacheRead: want.Tokens.CacheRead}, false,
				})
			if want.RenamedTo != "" {
				equal(t, "title", got.Title, want.RenamedTo)
			}
		}
		stored, h := r.everything(), r.health("opencode")
		equal(t, "sessions, unknown records and problems", []int{checked, len(stored.Records), h.UnknownRecords, len(h.Problems)}, []int{count, count, 0, 0})

		must(t, os.Remove(r.Path(agenttest.OpenCodeFile)))
		r.sync()
		stored = r.everything()
		r.reindex("")
		equal(t, "from the originals alone", r.everything(), stored)
	}
}

func TestAStoredSessionGoesOnAcrossOpenCodesUpgrade(t *testing.T) {
	r := newRig(t)
	v1 := r.withSessions("s", "left")
	v1.Exec(`CREATE TABLE account (token TEXT); INSERT INTO account VALUES ('swordfish')`)
	r.sync()
	before := r.messages("s")
	check := func(when string, prompts ...string) {
		t.Helper()
		r.sync()
		equal(t, "prompts "+when, r.texts("s", session.Prompt), prompts)
		equal(t, "tokens "+when, []any{r.session("s").Tokens, r.session("left").Tokens}, []any{requests(int64(len(prompts))), requests(1)})
		equal(t, "the earlier messages and their ids "+when, r.messages("s")[:len(before)], before)
		equal(t, "notices "+when, len(r.texts("s", session.Notice)), 0)
		before = r.messages("s")
	}
	v2 := v1.Upgrade()
	check("after the upgrade", "go")
	v2.Turn("s", "in 2")
	check("after a turn in 2", "go", "in 2")
	v1.Turn("s", "back in 1")
	v2.Turn("s", "in 2 again")
	v1.Session("new in 1")
	v1.Turn("new in 1", "go")
	all := []string{"go", "in 2", "back in 1", "in 2 again"}
	check("after both went on", all...)
	equal(t, "sessions", r.list().Total, 3)
	r.reindex("")
	check("after a reindex", all...)

	v1.Exec(`DROP TABLE part; DROP TABLE message; DROP TABLE session`)
	v2.Turn("s", "without the old tables")
	all = append(all, "without the old tables")
	check("once those are dropped", all...)
	r.reindex("")
	check("after another reindex", all...)
	equal(t, "another table", strings.Contains(strings.Join(r.originalsOf("s"), ""), "swordfish"), false)
}

func TestWhatOpenCode2DeletedIsKept(t *testing.T) {
	r := newRig(t)
	v1 := r.withSessions("s")
	v1.Exec(`UPDATE session SET title = 'Old'`)
	v2 := v1.Upgrade()
	v2.Turn("s", "more")
	v1.Exec(`UPDATE session_v2 SET title = 'New'`)
	r.sync()
	before := r.messages("s")
	v1.Exec(`DELETE FROM session_v2`)
	for range 2 {
		r.sync()
		equal(t, "the session", []any{r.session("s").Title, r.messages("s")}, []any{"New", before})
		r.reindex("")
	}
}

func TestOpenCode2ForksCountOnlyTheirOwn(t *testing.T) {
	r := newRig(t)
	v2 := r.withSessions("old").Upgrade()
	v2.Turn("old", "more")
	v2.Session("gone")
	v2.Turn("gone", "go")
	for _, parent := range []string{"old", "gone"} {
		v2.Fork(parent, "of "+parent)
		v2.Turn("of "+parent, "in the fork")
	}
	v2.V1.Exec(`DELETE FROM session_v2 WHERE id = 'gone'`)
	r.sync()
	var got []any
	for _, id := range []string{"old", "of old", "of gone"} {
		got = append(got, r.session(id).ForkedFrom, r.session(id).Tokens)
	}
	equal(t, "family", got, []any{"", requests(2), "old", requests(1), "gone", requests(1)})
}

func TestOpenCode2IsFollowedWithoutAListing(t *testing.T) {
	r := newRig(t)
	v2 := r.withSessions("a", "b").Upgrade()
	r.sync()
	e := r.meter()
	v2.Message("b", "user", object{"text": "more"})
	response := v2.Respond("b")
	r.glance()
	v2.Complete(response, object{"error": object{"type": "aborted"}})
	r.glance()
	equal(t, "outcome", r.session("b").Turn.Outcome, session.Cancelled)
	equal(t, "effort", *e, effort{Looks: 2, Read: []string{"b", "b"}})

	v2.V1.Exec(`DELETE FROM session_message WHERE id = ?`, response)
	v2.Turn("b", "instead")
	r.sync()
	before := r.messages("b")
	equal(t, "notices", r.texts("b", session.Notice), []string{"Conversation rewound"})
	r.reindex("")
	equal(t, "after a reindex", r.messages("b"), before)
}

func TestTablesThatAreNewToUsAreCalledSo(t *testing.T) {
	for _, change := range []string{
		`ALTER TABLE session RENAME TO conversation`,
		`ALTER TABLE session RENAME COLUMN directory TO folder`,
		`CREATE TABLE session_v2 (id TEXT)`,
	} {
		r := newRig(t)
		o := r.withSessions("a")
		r.sync()
		o.Exec(change)
		r.sync()
		problems := r.health("opencode").Problems
		if len(problems) != 1 || !strings.HasPrefix(problems[0].Reason, agent.ErrUnknownTables.Error()) {
			t.Errorf("after %s: %+v", change, problems)
		}
		equal(t, "what was stored", []any{r.session("a").Prompts, r.session("a").SourceMissing}, []any{1, false})
	}
}
