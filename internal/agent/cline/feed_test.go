package cline

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

const (
	hubToken = "0f3a-the-token"
	deadPID  = 1 << 30
)

// A machine has Cline's database, a stand-in for its hub, and our feed. The frames are those of Cline 3.0.65.
type machine struct {
	t        *testing.T
	feed     *feed
	db       *sql.DB
	programs []program
	clock    time.Time

	mu        sync.Mutex
	sessions  map[string]string // the hub's, as JSON
	approvals map[string]string // the open one of each session, by its id
	commands  []string          // all but those that only read
	dials     int
}

func newMachine(t *testing.T) *machine {
	data := t.TempDir()
	m := &machine{t: t, feed: newFeed(data, data), clock: time.Now(), sessions: map[string]string{}, approvals: map[string]string{}}
	m.feed.programs = func(string) []program { return m.programs }
	agenttest.Must(t, os.MkdirAll(m.feed.Dir, 0o700))
	var err error
	m.db, err = sql.Open("sqlite", m.feed.rows.path)
	agenttest.Must(t, err)
	t.Cleanup(func() { _ = m.db.Close() })
	m.exec(`PRAGMA journal_mode = WAL; CREATE TABLE sessions (session_id TEXT PRIMARY KEY, pid INTEGER, started_at TEXT,
		status TEXT, cwd TEXT, is_subagent INTEGER DEFAULT 0, updated_at TEXT)`)
	return m
}

func (m *machine) exec(query string, args ...any) {
	m.t.Helper()
	_, err := m.db.ExecContext(m.t.Context(), query, args...)
	agenttest.Must(m.t, err)
}

// set writes a session's row, as Cline does: the pid is only ever the first.
func (m *machine) set(id, status string, pid int) {
	m.t.Helper()
	m.clock = m.clock.Add(time.Millisecond)
	m.exec(`INSERT INTO sessions (session_id, pid, started_at, status, cwd, updated_at) VALUES (?1, ?2, ?3, ?4, '/src/shop', ?3)
		ON CONFLICT DO UPDATE SET status = ?4, updated_at = ?3`, id, pid, m.clock.UTC().Format(time.RFC3339Nano), status)
}

// start runs a process that stands for a Cline, and returns what kills it.
func (m *machine) start() (p program, kill func()) {
	m.t.Helper()
	cmd := exec.CommandContext(m.t.Context(), "sleep", "600")
	if err := cmd.Start(); err != nil {
		m.t.Skip(err)
	}
	kill = sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	m.t.Cleanup(kill)
	identity, _ := proc.Identify(cmd.Process.Pid)
	m.clock = time.Now()
	return program{Identity: identity, since: session.Now(), directory: "/src/shop"}, kill
}

func (m *machine) announce(url string, pid int) {
	agenttest.Must(m.t, os.MkdirAll(filepath.Dir(m.feed.hubFile), 0o700))
	content := fmt.Sprintf(`{"url":%q,"authToken":%q,"pid":%d,"startedAt":"2020-01-01T00:00:00.000Z"}`, url, hubToken, pid)
	agenttest.Must(m.t, os.WriteFile(m.feed.hubFile, []byte(content), 0o600))
}

func (m *machine) startHub(handler http.HandlerFunc, pid int) {
	server := httptest.NewServer(handler)
	m.t.Cleanup(server.Close)
	m.announce("ws"+strings.TrimPrefix(server.URL, "http")+"/hub", pid)
}

func (m *machine) serve(w http.ResponseWriter, r *http.Request) {
	m.locked(func() { m.dials++ })
	if r.Header.Get("Sec-WebSocket-Protocol") != "cline-hub-auth."+hubToken {
		http.Error(w, "no", http.StatusUnauthorized)
		return
	}
	ws, err := websocket.Accept(w, r, nil)
	for err == nil {
		var frame []byte
		if _, frame, err = ws.Read(context.Background()); err == nil {
			m.locked(func() {
				err = ws.Write(context.Background(), websocket.MessageText, []byte(m.answerLocked(gjson.ParseBytes(frame))))
			})
		}
	}
}

func (m *machine) answerLocked(frame gjson.Result) string {
	if id := frame.Get("sessionId").Str; frame.Get("kind").Str == "stream.subscribe" {
		if m.approvals[id] == "" {
			return `{"kind":"event","envelope":{"event":"assistant.delta"}}`
		}
		return fmt.Sprintf(`{"kind":"event","envelope":{"event":"approval.requested","sessionId":%q,"timestamp":2000,
			"payload":{"approvalId":%q,"toolName":"run_commands","inputJson":"{\"commands\":[\"touch a\",\"rm b\"]}"}}}`, id, m.approvals[id])
	}
	e := frame.Get("envelope")
	id, command, result := e.Get("sessionId").Str, e.Get("command").Str, `"ok":true`
	switch {
	case command == "client.list":
		result += `,"payload":{"clients":[{"clientId":"core-1","clientType":"cli","connectedAt":1000,"workspaceContext":{"cwd":"/src/shop"}}]}`
	case m.sessions[id] == "":
		result = `"ok":false,"error":{"code":"session_not_found"}`
	case command == "session.get":
		result += `,"payload":{"session":` + m.sessions[id] + `}`
	case command == "approval.respond" && e.Get("payload.approvalId").Str != m.approvals[id]:
		result = `"ok":false,"error":{"code":"approval_not_found"}`
	default:
		delete(m.approvals, id)
		m.commands = append(m.commands, command+" "+e.Get("payload").Raw)
	}
	return fmt.Sprintf(`{"kind":"reply","envelope":{"requestId":%s,%s}}`, e.Get("requestId").Raw, result)
}

func (m *machine) locked(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do()
}

const (
	joined = `"participants":[{"clientId":"core-1","attachedAt":1000}],"metadata":{"source":"cli","interactive":true,"systemPrompt":"Secret orders"}`
	left   = `"participants":[],"metadata":{"source":"cli","interactive":true}`
)

func (m *machine) hold(id, status, rest string) {
	m.locked(func() { m.sessions[id] = fmt.Sprintf(`{"status":%q,"updatedAt":1500,%s}`, status, rest) })
}

// expect reads as if both databases had changed, and checks each session's id, status and reason.
func (m *machine) expect(what string, want ...string) []session.Observation {
	m.t.Helper()
	m.feed.rows, m.feed.events = changes{path: m.feed.rows.path, modified: time.Now()}, changes{modified: time.Now()}
	all, err := m.feed.read()
	agenttest.Must(m.t, err)
	var got []string
	for _, o := range all {
		got = append(got, strings.TrimSpace(fmt.Sprint(o.SessionID, " ", o.Status, " ", o.Reason)))
	}
	if strings.Join(got, ", ") != strings.Join(want, ", ") {
		m.t.Fatalf("%s: got %q, want %q", what, got, want)
	}
	return all
}

func TestASessionInItsOwnProcessEndsWithIt(t *testing.T) {
	m := newMachine(t)
	p, kill := m.start()
	m.set("a", "running", p.PID)
	m.set("child", "running", p.PID)
	m.set("closed", "completed", p.PID)
	m.set("dead", "running", deadPID)
	m.set("reused", "running", p.PID)
	m.exec(`UPDATE sessions SET is_subagent = 1 WHERE session_id = 'child';
		UPDATE sessions SET started_at = '2020-01-01T00:00:00.000Z' WHERE session_id = 'reused'`)
	first := m.expect("at work", "a working")[0]
	agenttest.Equal(t, "its pid and route", fmt.Sprint(first.PID, first.Route), fmt.Sprint(p.PID))
	m.set("a", "running", p.PID)
	agenttest.Equal(t, "the date after a new title", m.expect("still", "a working")[0].At, first.At)
	m.set("a", "pending", p.PID)
	m.expect("at a dialog", "a blocked permission")
	kill()
	m.expect("after kill -9")
}

func TestOnlyASessionThatOpensAsWeWatchMayHaveMissedATurn(t *testing.T) {
	m := newMachine(t)
	p, _ := m.start()
	m.set("a", "idle", p.PID)
	agenttest.Equal(t, "found at the start", m.expect("at first", "a idle")[0].ShowsLate, false)
	m.set("b", "idle", p.PID)
	b := m.expect("after a quick turn", "a idle", "b idle")[1]
	agenttest.Equal(t, "opened since", []any{b.ShowsLate, b.HeldSince >= session.TimeOf(m.clock)}, []any{true, true})
	agenttest.Equal(t, "once shown", m.expect("later", "a idle", "b idle")[1].ShowsLate, false)
}

func TestAResumedSessionIsFoundWithoutItsPID(t *testing.T) {
	m := newMachine(t)
	named, kill := m.start()
	beside, _ := m.start()
	named.resumed = "a"
	m.programs = []program{named, beside}
	m.set("a", "idle", deadPID)
	m.set("b", "running", deadPID)
	agenttest.Equal(t, "by its command line", m.expect("at first, when b may be a leftover", "a idle")[0].PID, named.PID)
	m.set("c", "running", deadPID)
	agenttest.Equal(t, "by its folder", m.expect("as a turn begins", "a idle", "c working")[1].PID, beside.PID)

	kill()
	one, _ := m.start()
	two, _ := m.start()
	m.programs = []program{beside, one, two}
	m.set("d", "running", deadPID)
	m.expect("with two that may hold it", "c working")
}

func TestAHubsSessionEndsWithItsTerminal(t *testing.T) {
	m := newMachine(t)
	h, killHub := m.start()
	m.startHub(m.serve, h.PID)
	m.programs = []program{{Identity: proc.Identity{PID: 77}, directory: "/src/shop", inHub: true, pane: session.Terminal{Kind: session.Tmux, Target: "%1"}}}
	m.hold("a", "idle", joined)
	m.set("a", "idle", h.PID)
	o := m.expect("joined", "a idle")[0]
	agenttest.Equal(t, "its terminal", fmt.Sprint(o.PID, o.Terminal.Target), "77%1")

	m.hold("a", "running", left)
	m.expect("left in mid-turn")
	m.hold("a", "running", joined)
	m.expect("back after a change of mode", "a working")
	m.set("a", "failed", h.PID)
	m.expect("with its row closed by another Cline", "a working")

	m.hold("zen", "running", fmt.Sprintf(`"participants":[],"metadata":{"source":"cline-cli-zen","interactive":false,"pid":%d}`, h.PID))
	m.set("zen", "running", h.PID)
	agenttest.Equal(t, "replies to one in the background", m.expect("in the background", "a working", "zen working")[1].TakesReplies, false)
	killHub()
	m.expect("after kill -9 of the hub")
}

func TestTheHubTakesAnswersRepliesAndStops(t *testing.T) {
	m := newMachine(t)
	m.startHub(m.serve, os.Getpid())
	m.hold("a", "pending", joined)
	m.set("a", "pending", deadPID) // it was resumed
	m.expect("before the approval is made", "a working")
	m.locked(func() { m.approvals["a"] = "approval_1" })
	o := m.expect("asking", "a blocked permission")[0]
	agenttest.Equal(t, "the commands", o.Asks[0].Detail, "touch a\nrm b")
	shown, _ := json.Marshal([]any{o, m.feed.Health()})
	agenttest.Equal(t, "whether a secret shows", strings.Contains(string(shown), hubToken) || strings.Contains(string(shown), "Secret orders"), false)

	deny := session.Answer{Ask: o.Asks[0], Message: "Not now"}
	agenttest.Must(t, m.feed.Answer(t.Context(), o, deny))
	agenttest.Equal(t, "a second answer is stale", errors.Is(m.feed.Answer(t.Context(), o, deny), session.ErrStaleAsk), true)
	agenttest.Must(t, m.feed.Reply(t.Context(), o, "Go on"))
	agenttest.Must(t, m.feed.Stop(t.Context(), o))
	m.hold("a", "idle", left)
	agenttest.Equal(t, "a reply with no terminal is refused", errors.Is(m.feed.Reply(t.Context(), o, "Hello?"), errLeftHub), true)
	m.locked(func() {
		agenttest.Equal(t, "what the hub was told", strings.Join(m.commands, "\n"), `approval.respond {"approvalId":"approval_1","approved":false,"reason":"Not now"}
session.send_input {"delivery":"queue","prompt":"Go on"}
run.abort {"reason":"The user stopped this turn."}`)
	})
}

func TestTheTokenGoesOnlyToALiveHubOnLoopback(t *testing.T) {
	m := newMachine(t)
	m.set("a", "running", deadPID)
	m.startHub(m.serve, deadPID)
	m.expect("with a dead hub's port")

	elsewhere := httptest.NewServer(http.HandlerFunc(m.serve))
	defer elsewhere.Close()
	m.startHub(func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere.URL, http.StatusFound) }, os.Getpid())
	for range tries {
		m.expect("with a redirect")
	}
	agenttest.Equal(t, "the health", m.feed.Health().State, agent.Broken)
	m.locked(func() { agenttest.Equal(t, "connections", m.dials, 0) })

	m.startHub(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", r.Header.Get("Sec-WebSocket-Protocol"))
		w.WriteHeader(http.StatusSwitchingProtocols)
	}, os.Getpid())
	err := m.feed.Stop(t.Context(), session.Observation{})
	agenttest.Equal(t, "a failure that hides the token", err != nil && !strings.Contains(err.Error(), hubToken), true)

	// Reading the file connects to nothing.
	m.announce("ws://192.0.2.1:25463/hub", os.Getpid())
	_, err = findHub(m.feed.hubFile)
	agenttest.Equal(t, "another machine is refused", errors.Is(err, agent.ErrNotLoopback), true)
}

func TestDatabasesAtRestAreNotRead(t *testing.T) {
	m := newMachine(t)
	m.set("a", "idle", deadPID)
	hourAgo := time.Now().Add(-time.Hour)
	agenttest.Must(t, os.Chtimes(m.feed.rows.path+"-wal", hourAgo, hourAgo))
	c := changes{path: m.feed.rows.path}
	agenttest.Equal(t, "due at first, and again", fmt.Sprint(c.due(), c.due()), "true false")
	m.set("a", "running", deadPID)
	agenttest.Equal(t, "due after a write", c.due(), true)

	agenttest.Must(t, m.db.Close())
	m.expect("with no Cline")
	files, _ := os.ReadDir(m.feed.Dir)
	agenttest.Equal(t, "files in its folder", len(files), 1)
}

func TestClientsPairWithProcessesOnlyWhenThatIsSure(t *testing.T) {
	at := func(pid int, since session.Time, directory string) program {
		return program{Identity: proc.Identity{PID: pid}, since: since, directory: directory, inHub: true}
	}
	programs := []program{at(1, 0, "/a"), at(2, 100, "/b"), at(3, 60_000, "/a"), at(4, 60_100, "/a"), at(5, 70_000, "/c")}
	clients := []client{{"first", "/a", 2000}, {"b", "/b", 2000}, {"twin", "/a", 62_000}, {"other twin", "/a", 62_100}, {"c", "/c", 72_000}, {"unseen", "/c", 73_000}}
	for id, want := range map[string]int{"first": 1, "b": 2, "twin": 0, "other twin": 0, "c": 0, "unknown": 0} {
		agenttest.Equal(t, id, programOfClient(id, clients, programs).PID, want)
	}
}

func TestAModelIsNeverAFlag(t *testing.T) {
	args := launchArgs(agent.Opening{Model: "-k", Mode: "ask"})
	agenttest.Equal(t, "the arguments", strings.Join(args, "|"), "--tui|--model=-k|--auto-approve=false")
}

func TestOnlyFullAccessApprovesEveryTool(t *testing.T) {
	for mode, want := range map[string]string{"": "--auto-approve=false", "plan": "--auto-approve=false --plan", "auto": "--auto-approve=true"} {
		agenttest.Equal(t, "mode "+mode, strings.Join(launchArgs(agent.Opening{Mode: mode}), " "), "--tui "+want)
	}
}
