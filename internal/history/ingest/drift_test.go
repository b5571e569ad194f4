package ingest

import (
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
)

func (r *rig) sample(client string) Sample {
	r.T.Helper()
	r.sync()
	a := agent.Set(allAgents(r.env)).Find(func(a agent.Agent) bool { return a.Name == client })
	return r.health(client).Newest.Sample(r.T.Context(), a, func(directory string) bool { return directory == "/private" })
}

func repeat(n int, line func() string) string {
	var lines strings.Builder
	for range n {
		lines.WriteString(line())
	}
	return lines.String()
}

func TestDriftGoesByTheNewestRecords(t *testing.T) {
	r, c := newRig(t), newClaude("c")
	records := func(n int, kind, version string) string {
		return repeat(n, func() string {
			return c.Record(kind, object{"version": version, "message": object{"content": "go"}})
		})
	}
	step := func(what string, want Sample, drifts bool) {
		t.Helper()
		got := r.sample("claude")
		equal(t, what, []any{got, got.Drifts()}, []any{want, drifts})
	}
	r.Write(c.File(), records(5, "user", "1.0"), records(9, "novel", "1.0"))
	step("a few", Sample{"1.0", 14, 9}, false)
	r.Append(c.File(), records(500, "novel", "1.0"), records(170, "user", "1.0"))
	step("many that are no longer the newest", Sample{"1.0", 200, 30}, false)
	r.Append(c.File(), records(5, "user", "2.0"), records(10, "novel", "2.0"))
	step("a new version, in an old session", Sample{"2.0", 15, 10}, true)
	r.restart()
	step("after a restart", Sample{"2.0", 15, 10}, true)

	old := c.File()
	c = &agenttest.Claude{ID: "later", Clock: agenttest.Clock{At: c.At.Add(48 * time.Hour)}}
	r.Write(c.File(), records(4, "user", "2.0"))
	r.Append(old, "\n")
	step("two days later, though the old file was touched", Sample{"2.0", 4, 0}, false)
	r.Write(newClaude("private").File(), repeat(50, func() string { return c.Record("novel", object{"cwd": "/private"}) }))
	step("an excluded folder", Sample{"2.0", 4, 0}, false)
}

func TestDriftAtTheEndOfALongFile(t *testing.T) {
	r, c := newRig(t), newCodex("c")
	r.Write(c.File(), c.Meta(object{"cli_version": "9.9.9"}), c.Turn(strings.Repeat("x", sampleBytes)),
		strings.Repeat(`{"type":"novel"}`+"\n", 300))
	equal(t, "the sample", r.sample("codex"), Sample{"9.9.9", 200, 200})
}

func TestDriftInADatabase(t *testing.T) {
	r := newRig(t)
	db := r.OpenCode()
	db.Session("s")
	db.Turn("s", "go")
	equal(t, "at first", r.sample("opencode").Unknown, 0)
	for range 12 {
		db.Message("s", object{"role": "novel"})
	}
	db.Turn("s", "more")
	got := r.sample("opencode")
	equal(t, "then", []any{got.Unknown, got.Drifts()}, []any{12, true})
}

func TestAFormThatIsNewIsNeverToBeMovedOrRepaired(t *testing.T) {
	r := newRig(t)
	r.Write(".gemini/tmp/shop/chats/session-new.jsonl", `{"thread":"a"}`+"\n")
	r.OpenCode().Exec(`DROP TABLE session`)
	r.sync()
	for _, client := range []string{"gemini", "opencode"} {
		problems := r.health(client).Problems
		equal(t, client, len(problems) == 1 && strings.HasPrefix(problems[0].Fix, "leave it as it is"), true)
	}
}
