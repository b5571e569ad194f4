package daemon

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func TestAWaitKeepsItsDurationAcrossARestart(t *testing.T) {
	r, c := newRig(t).start(), &agenttest.Claude{ID: "s"}
	since := time.Now().Add(-52 * time.Minute)
	r.Write(c.File(), c.User("migrate"), c.Bash("call", "npm run migrate"))
	r.claudeSays("s", "waiting", since, "tmux", "main:@1.%2")
	r.eventually("the ask shows", func() bool { return r.row("s").Ask != nil })
	want := wire.Live{
		ID: "s", Client: "claude", Machine: "laptop", MachineID: r.row("s").MachineID, Title: "migrate", Directory: "/src/shop", Project: "/src/shop", Branch: "main", Status: "blocked",
		Source: "agent", Connected: true, Reason: "permission", Since: session.TimeOf(since).Seconds(), Calls: new(1), Errors: new(0),
		LastTool: "Bash", Stored: 4, Cost: wire.Cost{UnpricedTokens: 15}, Terminal: &wire.Terminal{Kind: "tmux", Target: "main:@1.%2"},
		Can: []session.Ability{}, WhyNot: map[session.Ability]string{
			"answer": "To answer such asks here, run `whowaits setup`. A running session may need a restart.",
			"reply": "It runs in no tmux or Herdr pane that whowaits can reach. " +
				"After `whowaits setup` and `whowaits away on`, a turn that completes waits for your reply.",
		},
		Ask: &wire.Ask{
			ID: "call", Kind: "permission", Summary: "Bash: npm run migrate", Options: []wire.AskOption{},
			Action: &session.Action{Kind: "command", Tool: "Bash", Summary: "npm run migrate", Command: "npm run migrate"},
		},
	}
	equal(t, "row", r.row("s"), want)
	before := r.do("GET", "/api/timeline", "").Body

	r.start()
	equal(t, "row after a restart", r.row("s"), want)
	equal(t, "timeline after a restart", r.do("GET", "/api/timeline", "").Body, before)

	r.claudeSays("s", "busy", since.Add(52*time.Minute))
	r.await("s", "working")
	equal(t, "time blocked", *r.api().Timeline().Entries[0].PrevMS, 52*60_000)

	r.Append(c.File(), c.Result("call", "ok", false), c.Reply("Migrated."))
	r.claudeSays("s", "idle", time.Now())
	done := r.await("s", "done")
	equal(t, "result", []any{done.Outcome, done.LastWords, done.UpdatedAt}, []any{"completed", "Migrated.", r.api().Session("s").LastSeen})
	equal(t, "seen", []any{r.do("POST", "/api/agents/s/seen", "").Status, r.row("s").Status}, []any{204, "idle"})
}

func TestWhatADeadProcessSaysIsIgnored(t *testing.T) {
	r := newRig(t)
	r.claudeSays("alive", "busy", time.Now())
	r.claudeSays("dead", "busy", time.Now(), "pid", 1<<30)
	r.claudeSays("reused", "busy", time.Now(), "procStart", "1", "startedAt", 1000)
	r.claudeSays("reused-with-no-mark", "busy", time.Now(), "procStart", nil, "startedAt", 1000)
	r.Write(".claude/sessions/torn.json", `{"pid":`)
	rows := r.start().live().Sessions
	equal(t, "rows", []any{len(rows), rows[0].ID}, []any{1, "alive"})
}

func TestACodexSessionIsConnectedWhileItsLockIsHeld(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows gives no way to look at a lock")
	}
	r, c := newRig(t), &agenttest.Codex{ID: "x", Clock: agenttest.LongAgo()}
	r.Write(c.File(), c.Meta(nil), c.Turn("go"))
	r.Write(".codex/thread-writer-locks/x.lock")
	r.start()
	equal(t, "with only the lock's file", r.api().Session("x").Connected, false)

	lock := flock.New(r.Path(".codex/thread-writer-locks/x.lock"))
	must(t, lock.Lock())
	r.await("x", "idle")
	running := r.api().Sessions().Running
	equal(t, "running", []any{ids(running), *running[0].PID}, []any{[]string{"x"}, os.Getpid()})
	must(t, lock.Unlock())
	r.await("x", "gone")
	ended := r.api().Session("x")
	equal(t, "ended", []any{ended.Connected, ended.EndedAt != nil, ended.LastSeen}, []any{false, true, running[0].LastSeen})
}

func TestEvents(t *testing.T) {
	r := newRig(t).start()
	response := r.open("GET", "/api/events", "")
	defer func() { _ = response.Body.Close() }()
	lines := bufio.NewScanner(response.Body)
	next := func(name string, into any) {
		t.Helper()
		for lines.Scan() && !strings.HasPrefix(lines.Text(), "event: ") { //nolint:revive // skips to the next event
		}
		equal(t, "event", lines.Text(), "event: "+name)
		lines.Scan()
		must(t, json.Unmarshal([]byte(strings.TrimPrefix(lines.Text(), "data: ")), into))
	}
	var snapshot wire.LiveView
	var appeared, left wire.LiveChange
	next("snapshot", &snapshot)
	r.claudeSays("s", "idle", time.Now())
	next("change", &appeared)
	must(t, os.Remove(r.Path(".claude/sessions/s.json")))
	next("change", &left)
	equal(t, "events", []any{snapshot.Sessions, appeared.Sessions[0].ID, left.Removed, appeared.CatalogVersion != snapshot.CatalogVersion},
		[]any{[]wire.Live{}, "s", []string{"s"}, true})
	equal(t, "a session in which nothing was said is not history", r.api().Sessions().Total, 0)

	r.stop()
	for lines.Scan() {
		equal(t, "after the stop", lines.Text(), "")
	}
	must(t, lines.Err())
}

// flip gives each session this many timeline entries.
func (r *rig) flip(times int, ids ...string) {
	for i := range times {
		var all []session.Observation
		for _, id := range ids {
			status := []session.Status{session.Working, session.Blocked}[i%2]
			all = append(all, session.Observation{SessionID: id, Holder: id, Source: session.SourceAgent, Client: "claude", Status: status})
		}
		r.Hub.Update("test", all)
	}
}

type bridgePage struct {
	Entries []map[string]any
	Limit   int
}

func TestTimeline(t *testing.T) {
	r := newRig(t).start()
	r.expect("/timeline", 200, `{"entries":[],"limit":100}`)
	for _, limit := range []string{"0", "-1", "ten", "1.5", ""} {
		r.expect("/timeline?limit="+limit, 400, "limit must be a positive integer")
	}
	refused := r.do("GET", "/timeline?token="+token, "", "Authorization", "")
	equal(t, "a token in the query", []any{refused.Status, refused.Body}, []any{401, "unauthorized"})

	r.flip(300, "s", "s2")
	for query, want := range map[string][2]int{"": {100, 100}, "limit=7": {7, 7}, "limit=9999": {500, 500}, "limit=500&pane=s": {300, 500}, "pane=2": {0, 100}} {
		page := get[bridgePage](r, "/timeline?"+query)
		equal(t, query, [2]int{len(page.Entries), page.Limit}, want)
	}
	entries := get[bridgePage](r, "/timeline?pane=s&limit=300").Entries
	newest, oldest := entries[0], entries[299]
	equal(t, "a first sighting", oldest, map[string]any{"ts": oldest["ts"], "pane": "s", "agent": "claude", "to": "working", "session_id": "s", "machine": "laptop"})
	equal(t, "the newest", []any{newest["from"], newest["to"], newest["prev_ms"]}, []any{"working", "blocked", newest["ts"].(float64) - entries[1]["ts"].(float64)})

	for query, want := range map[string]int{"": 600, "session_id=s2": 300, "machine=laptop": 600, "machine=other": 0, fmt.Sprint("since=", time.Now().Unix()+5): 0} {
		met := map[int64]bool{}
		for next := new(""); next != nil; {
			page := r.api().Timeline("limit=77&" + query + "&before=" + url.QueryEscape(*next))
			for _, e := range page.Entries {
				equal(t, "an entry came twice", met[e.ID], false)
				met[e.ID] = true
			}
			next = page.Next
		}
		equal(t, "entries for "+query, len(met), want)
	}
}

func TestRecordingCanBeTurnedOff(t *testing.T) {
	r := newRig(t)
	r.Write(".config/whowaits/config.toml", "timeline = false\n")
	r.start().flip(2, "s")
	r.expect("/timeline", 503, "timeline not enabled")
	equal(t, "the rest", []any{r.do("GET", "/api/timeline", "").Status, r.row("s").Status}, []any{503, "blocked"})
	r.Write(".config/whowaits/config.toml")
	r.start().expect("/timeline", 200, `{"entries":[],"limit":100}`)
}

func TestUnreadableTimelineDataDoesNotStopTheStart(t *testing.T) {
	r := newRig(t).start()
	r.flip(3, "s")
	r.stop()
	db, err := sql.Open("sqlite", r.Path(".local/share/whowaits/whowaits.db"))
	must(t, err)
	_, err = db.ExecContext(t.Context(), `UPDATE timeline SET ts = 'garbage'`)
	must(t, err)
	must(t, db.Close())

	r.start().expect("/timeline", 200, `{"entries":[],"limit":100}`)
	r.flip(2, "s")
	equal(t, "new entries", len(get[bridgePage](r, "/timeline").Entries), 2)
}
