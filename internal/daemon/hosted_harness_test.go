package daemon

import (
	"bufio"
	"cmp"
	"database/sql"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/control/host/hosttest"
	"whowaits/internal/sys/proc"
)

func init() { hosttest.Intercept() }

// hostRig is a daemon whose default agent is the scripted one.
type hostRig struct {
	*rig
	dir, liveState string
}

// newHostRig starts a daemon. A setting is NAME=VALUE, less its prefix, or a flag for the agent.
func newHostRig(t *testing.T, settings ...string) *hostRig {
	t.Helper()
	r := &hostRig{rig: newRig(t)}
	r.dir, r.liveState = r.trustShop()
	flags := []string{"-state", r.Path("scripted")}
	for _, setting := range settings {
		if name, value, _ := strings.Cut(setting, "="); name[0] == '-' {
			flags = append(flags, setting)
		} else {
			r.vars["WHOWAITS_"+name] = value
		}
	}
	r.vars["WHOWAITS_AGENT"] = shellquote.Join(hosttest.Command(flags...)...)
	r.start()
	return r
}

// succeed makes a POST that must get this status.
func (r *hostRig) succeed(status int, path, body string, headers ...string) answer {
	r.T.Helper()
	a := r.do("POST", path, body, headers...)
	if a.Status != status {
		r.T.Fatalf("%s: got %d, want %d: %s", path, a.Status, status, a.Body)
	}
	return a
}

func (r *hostRig) revision() int {
	return int(gjson.Get(r.do("GET", r.liveState, "").Body, "catalogVersion.revision").Int())
}

// moves checks by how much an action moves the revision.
func (r *hostRig) moves(what string, by int, action func()) {
	r.T.Helper()
	before := r.revision()
	action()
	equal(r.T, "revision steps for "+what, r.revision()-before, by)
}

// blockDatabase takes the write lock until release is called.
func (r *hostRig) blockDatabase() (release func()) {
	db, err := sql.Open("sqlite", r.Path(".local/share/whowaits/whowaits.db")+"?_pragma=busy_timeout(10000)&_txlock=immediate")
	must(r.T, err)
	lock, err := db.BeginTx(r.T.Context(), nil)
	must(r.T, err)
	return func() { must(r.T, cmp.Or(lock.Rollback(), db.Close())) }
}

// talk is one client of a hosted session.
type talk struct {
	*hostRig
	id, client string
}

func (r *hostRig) thread() *talk {
	r.T.Helper()
	return r.joined(r.succeed(200, "/session", `{"sessionScope":"thread"}`))
}

func (r *hostRig) joined(a answer) *talk { return &talk{r, a.field("sessionId"), a.field("clientId")} }

// send makes a request to one of the session's routes, as this client.
func (s *talk) send(method, route, body string) answer {
	s.T.Helper()
	return s.do(method, "/session/"+s.id+route, body, "X-Qwen-Client-Id", s.client)
}

func (s *talk) post(status int, route, body string) answer {
	s.T.Helper()
	return s.succeed(status, "/session/"+s.id+route, body, "X-Qwen-Client-Id", s.client)
}

func (s *talk) close() {
	s.T.Helper()
	equal(s.T, "close", s.send("DELETE", "", "").Status, 204)
}

func promptOf(text string, deadlineMS ...int) string {
	body := object{"prompt": []object{{"type": "text", "text": text}}}
	for _, ms := range deadlineMS {
		body["deadlineMs"] = ms
	}
	return agenttest.Line(body)
}

// say sends a prompt, and returns its id.
func (s *talk) say(text string, deadlineMS ...int) string {
	s.T.Helper()
	return s.post(202, "/prompt", promptOf(text, deadlineMS...)).field("promptId")
}

// turn does what the SDK's blocking prompt does, and returns what the agent said.
func (s *talk) turn(text string) (said string) {
	s.T.Helper()
	receipt := s.post(202, "/prompt", promptOf(text))
	events := s.watch("", "Last-Event-ID", receipt.field("lastEventId"), "X-Qwen-Event-Epoch", receipt.field("eventEpoch"))
	defer events.Body.Close()
	for e := events.next(); !strings.HasPrefix(e.Get("type").Str, "turn_") || e.Get("data.promptId").Str != receipt.field("promptId"); e = events.next() {
		if e.Get("data.update.sessionUpdate").Str == "agent_message_chunk" {
			said += e.Get("data.update.content.text").Str
		}
	}
	return said
}

// process returns the agent's.
func (s *talk) process() proc.Identity {
	s.T.Helper()
	pid, _ := strconv.Atoi(regexp.MustCompile(`\d+`).FindString(s.turn("[pid]")))
	process, running := proc.Identify(pid)
	equal(s.T, "the process runs", running, true)
	return process
}

// polled returns fields of the session's row in the live state, or "" if it has none.
func (s *talk) polled(fields string) string {
	return s.do("GET", s.liveState, "").field(fmt.Sprintf(`sessions.#(sessionId==%q).%s`, s.id, fields))
}

// feed is an open event stream.
type feed struct {
	*http.Response
	t     testing.TB
	lines *bufio.Reader
	last  gjson.Result
}

func (s *talk) watch(query string, headers ...string) *feed {
	s.T.Helper()
	f := &feed{Response: s.open("GET", "/session/"+s.id+"/events"+query, "", headers...), t: s.T} //nolint:bodyclose // in the cleanup
	s.T.Cleanup(func() { _ = f.Body.Close() })
	equal(s.T, "events", f.StatusCode, 200)
	f.lines = bufio.NewReader(f.Body)
	return f
}

// read returns the next event, and false at the end of the stream.
func (f *feed) read() (gjson.Result, bool) {
	for {
		line, err := f.lines.ReadString('\n')
		if data, ok := strings.CutPrefix(line, "data: "); ok || err != nil {
			return gjson.Parse(data), err == nil
		}
	}
}

func (f *feed) next() gjson.Result {
	f.t.Helper()
	e, ok := f.read()
	if !ok {
		f.t.Fatalf("the stream ended after %s", f.last.Raw)
	}
	f.last = e
	return e
}

// label names an event by its type and the one field that matters most.
func label(e gjson.Result) string {
	if kind := e.Get("data.update.sessionUpdate").Str; kind != "" {
		return strings.TrimSuffix(kind, "_message_chunk")
	}
	for _, field := range []string{"stopReason", "code", "state", "detail", "reason", "outcome.outcome"} {
		if value := e.Get("data." + field).Str; value != "" {
			return e.Get("type").Str + ":" + value
		}
	}
	return e.Get("type").Str
}

// expect reads events that must have these labels, and returns the last.
func (f *feed) expect(labels string) gjson.Result {
	f.t.Helper()
	for want := range strings.FieldsSeq(labels) {
		if e := f.next(); label(e) != want {
			f.t.Fatalf("in %q, want %s, got %s", labels, want, e.Raw)
		}
	}
	return f.last
}

// skipTo reads up to an event with this label, and returns it.
func (f *feed) skipTo(want string) gjson.Result {
	f.t.Helper()
	for {
		if e := f.next(); label(e) == want {
			return e
		}
	}
}

func (f *feed) expectEnd() {
	f.t.Helper()
	if e, ok := f.read(); ok {
		f.t.Fatalf("the stream goes on with %s", e.Raw)
	}
}
