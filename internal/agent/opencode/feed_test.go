package opencode

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

const (
	password    = "swordfish"
	serviceFile = ".local/state/opencode/service.json"
)

// fakeService plays OpenCode's service, with a feed that follows it.
type fakeService struct {
	agenttest.Home
	server  *httptest.Server
	feed    *serviceFeed
	events  chan string
	reports chan []session.Observation

	mu        sync.Mutex
	data      map[string]any // by path
	open      map[string]bool
	posts     []string
	terminals []terminal
}

func newFakeService(t *testing.T) *fakeService {
	s := &fakeService{
		Home: agenttest.NewHome(t), events: make(chan string, 64), reports: make(chan []session.Observation, 64),
		data: map[string]any{"/session/active": row{}, "/session": []row{}}, open: map[string]bool{},
	}
	s.server = httptest.NewServer(s)
	t.Cleanup(s.server.Close)
	s.announce(s.server.URL, os.Getpid())
	s.feed = newServiceFeed(s.Env())
	s.feed.terminals = func() []terminal {
		s.mu.Lock()
		defer s.mu.Unlock()
		return slices.Clone(s.terminals)
	}
	return s
}

func (s *fakeService) announce(url string, pid int) {
	s.Write(serviceFile, agenttest.Line(row{"url": url, "pid": pid, "password": password}))
}

func (s *fakeService) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := strings.TrimPrefix(r.URL.Path, "/api")
	if user, given, _ := r.BasicAuth(); user != "opencode" || given != password {
		http.Error(w, "not "+given, http.StatusUnauthorized)
		return
	}
	if path == "/event" {
		s.stream(w, r)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	target := strings.TrimSuffix(path, "/reply")
	switch data, found := s.data[path]; {
	case r.Method == http.MethodGet && found:
		_, _ = io.WriteString(w, agenttest.Line(row{"data": data}))
	case r.Method != http.MethodGet && s.open[target]:
		body, _ := io.ReadAll(r.Body)
		s.posts = append(s.posts, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Method, r.URL.RequestURI(), body)))
		delete(s.open, target)
		w.WriteHeader(http.StatusNoContent)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

// stream knows no filter, as an older version may not.
func (s *fakeService) stream(w http.ResponseWriter, r *http.Request) {
	if r.URL.RawQuery != "" {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	for event := `{"type":"server.connected"}`; event != ""; {
		_, _ = fmt.Fprintf(w, "data: %s\n\n: heartbeat\n\n", event)
		_ = http.NewResponseController(w).Flush()
		select {
		case event = <-s.events:
		case <-r.Context().Done():
			return
		}
	}
}

func (s *fakeService) set(path string, data any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.data[path] = data
}

func (s *fakeService) session(id, parent string) row {
	info := row{"id": id, "agent": "general", "location": row{"directory": s.Dir}, "time": row{"busy": session.Now() - 60_000}}
	if parent != "" {
		info["parentID"] = parent
	}
	s.set("/session/"+id, info)
	return info
}

func (s *fakeService) emit(kind string, data row) {
	s.events <- strings.TrimSpace(agenttest.Line(row{"type": kind, "created": session.Now(), "data": data, "location": row{"directory": s.Dir}}))
}

// take lets the service take one request at a path.
func (s *fakeService) take(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[path] = true
}

// permission returns a request to run a command, which the service takes one answer to.
func (s *fakeService) permission(sessionID, id string) row {
	s.take("/session/" + sessionID + "/permission/" + id)
	s.set("/session/"+sessionID+"/message/m", row{"content": []row{{"id": "c", "state": row{"input": row{"command": "ls | wc", "workdir": "/etc"}}}}})
	return row{
		"id": id, "sessionID": sessionID, "action": "shell", "resources": []string{"ls", "wc"}, "save": []string{"ls *", "wc *", "ls *"},
		"source": row{"messageID": "m", "id": "c"},
	}
}

func (s *fakeService) openTerminal() {
	self, _ := proc.Identify(os.Getpid())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.terminals = []terminal{{Identity: self, directory: resolved(s.Dir)}}
}

func (s *fakeService) Rebuild(_ string, all []session.Observation) { s.reports <- all }
func (s *fakeService) Update(_ string, all []session.Observation)  { s.reports <- all }

func (s *fakeService) run() {
	ctx, cancel := context.WithCancel(s.T.Context())
	var running sync.WaitGroup
	running.Go(func() { s.feed.Run(ctx, s) })
	s.T.Cleanup(func() { cancel(); running.Wait() })
}

// shows checks the next report, and returns it.
func (s *fakeService) shows(want string) []session.Observation {
	s.T.Helper()
	select {
	case all := <-s.reports:
		var got []string
		for _, o := range all {
			words := []string{fmt.Sprint(o.SessionID, " ", o.Status, " ", o.Reason, o.Outcome)}
			for _, ask := range o.Asks {
				words = append(words, ask.ID)
			}
			got = append(got, strings.TrimSpace(strings.Join(words, " ")))
		}
		if strings.Join(got, ", ") != want {
			s.T.Fatalf("the feed shows %q, want %q", got, want)
		}
		return all
	case <-time.After(time.Minute):
		s.T.Fatalf("the feed never showed %q", want)
		return nil
	}
}

// working returns a service whose session s has begun a turn, in a terminal.
func working(t *testing.T) *fakeService {
	t.Parallel()
	s := newFakeService(t)
	s.session("s", "")
	s.openTerminal()
	s.run()
	s.shows("")
	s.emit("session.execution.started", row{"sessionID": "s"})
	s.shows("s working")
	return s
}

func (s *fakeService) answer(a session.Answer) error {
	return s.feed.Answer(s.T.Context(), session.Observation{SessionID: "s"}, a)
}

func (s *fakeService) took(want ...string) {
	s.T.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	agenttest.Equal(s.T, "what the service took", slices.Sorted(slices.Values(s.posts)), want)
}

func TestAPermissionIsAnsweredOnce(t *testing.T) {
	s := working(t)
	s.emit("permission.asked", s.permission("s", "p"))
	ask := s.shows("s blocked permission p")[0].Asks[0]
	agenttest.Equal(t, "the ask", []string{ask.Summary, ask.Detail, ask.Action.Command, ask.Choices[1].Label},
		[]string{"shell: ls | wc", "Folder: /etc\n\nls | wc", "ls | wc", "Always allow shell `ls *`, `wc *` in this project (saved in OpenCode's database)"})
	results := make(chan error)
	for range 2 {
		go func() { results <- s.answer(session.Answer{Ask: ask, Message: "Not today"}) }()
	}
	agenttest.Equal(t, "of two answers", fmt.Sprint(errors.Join(<-results, <-results)), session.ErrStaleAsk.Error())
	s.took(`POST /api/session/s/permission/p/reply {"decision":"reject","message":"Not today"}`)

	s.emit("permission.replied", row{"sessionID": "s", "requestID": "p"})
	s.shows("s working")
	s.emit("session.execution.failed", row{"sessionID": "s", "error": row{"status": 429, "message": "Slow down", "retryAfterMs": 5000}})
	o := s.shows("s idle rate_limited")[0]
	agenttest.Equal(t, "the end", []any{o.LastWords, o.ResetAt - o.Ended}, []any{"Slow down", session.Time(5000)})

	s.take("/session/s/prompt")
	agenttest.Must(t, s.feed.Reply(t.Context(), o, "Go on"))
	agenttest.Equal(t, "a reply to a session that is gone", errors.Is(s.feed.Reply(t.Context(), o, "Go on"), errDeleted), true)
}

func TestAsksEndWithNoWordOfTheirOwn(t *testing.T) {
	s := working(t)
	s.emit("permission.asked", s.permission("s", "p"))
	ask := s.shows("s blocked permission p")[0].Asks[0]
	s.emit("location.shutdown", row{})
	s.shows("s working")
	s.emit("permission.asked", s.permission("s", "q"))
	s.shows("s blocked permission q")
	s.emit("session.execution.interrupted", row{"sessionID": "s"})
	s.shows("s idle cancelled")
	agenttest.Equal(t, "a late answer", errors.Is(s.answer(session.Answer{Ask: ask, Allow: true}), session.ErrStaleAsk), true)
	s.took()
	s.emit("session.deleted", row{"sessionID": "s"})
	s.shows("")
}

func TestAnAskThatAProgramAnswersNeverShows(t *testing.T) {
	s := working(t)
	asked := agenttest.Line(row{"type": "permission.asked", "data": s.permission("s", "p")})
	s.events <- asked + `data: {"type":"permission.replied","data":{"sessionID":"s","requestID":"p"}}`
	s.emit("session.execution.succeeded", row{"sessionID": "s"})
	s.shows("s idle completed")
}

func TestAnAskThatCannotBeShownWholeIsLeftToTheTerminal(t *testing.T) {
	s := working(t)
	lost := s.permission("s", "p")
	lost["source"] = row{"messageID": "gone", "id": "c"}
	s.emit("permission.asked", lost)
	ask := s.shows("s blocked permission")[0].Ask
	agenttest.Equal(t, "an answer", errors.Is(s.answer(session.Answer{Ask: *ask, Allow: true}), session.ErrStaleAsk), true)
	s.emit("permission.replied", row{"sessionID": "s", "requestID": "p"})
	s.shows("s working")
	s.emit("form.created", row{"form": row{"id": "f", "sessionID": "s", "title": "Sign in", "fields": []row{{"key": "a", "type": "external"}}}})
	agenttest.Equal(t, "summary", s.shows("s blocked question")[0].Ask.Summary, "Sign in")
}

func TestFormsAreAnsweredAndDismissed(t *testing.T) {
	s := working(t)
	options := []row{{"label": "Postgres", "value": "pg"}, {"label": "SQLite", "value": "lite"}}
	for id, a := range map[string]session.Answer{"f": {Allow: true, Picks: [][]string{{"A shoebox"}, {"SQLite", "Files"}}}, "g": {Message: "Ask & see"}} {
		s.take("/session/s/form/" + id)
		s.emit("form.created", row{"form": row{"id": id, "sessionID": "s", "metadata": row{"kind": "question"}, "fields": []row{
			{"key": "q0", "type": "string", "title": "Main", "description": "Which?", "options": options},
			{"key": "q1", "type": "multiselect", "description": "And?", "options": options},
		}}})
		a.Ask = s.shows("s blocked question " + id)[0].Asks[0]
		agenttest.Equal(t, "the ask", []any{a.Ask.Summary, a.Ask.Options, a.Ask.Questions[1].Multiple}, []any{"Which?", []string{"Postgres", "SQLite"}, true})
		agenttest.Must(t, s.answer(a))
		s.emit("form.cancelled", row{"sessionID": "s", "id": id})
		s.shows("s working")
	}
	s.took("DELETE /api/session/s/form/g?message=Ask+%26+see", `POST /api/session/s/form/f/reply {"answer":{"q0":"A shoebox","q1":["lite","Files"]}}`)
}

func TestASubagentWorksAndAsksInItsParentsName(t *testing.T) {
	s := working(t)
	s.session("child", "s")
	s.emit("session.execution.started", row{"sessionID": "child"})
	s.shows("s working")
	s.emit("session.execution.succeeded", row{"sessionID": "s"})
	s.emit("permission.asked", s.permission("child", "p"))
	o := s.shows("s blocked permission p")[0]
	agenttest.Equal(t, "who asks", []any{o.Background, o.Asks[0].Subagent}, []any{true, "general"})
	agenttest.Must(t, s.answer(session.Answer{Ask: o.Asks[0], Allow: true, Choice: o.Asks[0].Choices[1]}))
	s.took(`POST /api/session/child/permission/p/reply {"decision":"always"}`)
	s.emit("session.execution.succeeded", row{"sessionID": "child"})
	s.shows("s idle completed")
}

func TestWhatWasUnderWayBeforeWeConnected(t *testing.T) {
	t.Parallel()
	s := newFakeService(t)
	s.openTerminal()
	// By their dates, all three are at work.
	s.set("/session", []row{s.session("asks", ""), s.session("refused", ""), s.session("no tab", "")})
	s.Write(".local/state/opencode/latest/tui/tabs.json", agenttest.Line(row{"cwd": row{s.Dir: row{"tabs": []row{{"sessionID": "refused"}}}}}))
	s.set("/session/active", row{"asks": row{}})
	asked := session.Now() - 30_000
	id := fmt.Sprintf("per_%09x001", asked&(1<<36-1))
	s.set("/session/asks/permission", []row{s.permission("asks", id)})
	s.run()
	agenttest.Equal(t, "since", s.shows("asks blocked permission " + id + ", refused idle")[0].At, asked)

	s.set("/session/asks/permission", []row{})
	s.events <- "" // the stream ends, and the answer is missed
	s.shows("asks working, refused idle")
	s.emit("session.execution.succeeded", row{"sessionID": "asks"})
	s.shows("asks idle completed, refused idle")
	s.shows("refused idle") // no terminal shows it

	s.announce(s.server.URL, math.MaxInt32) // as after kill -9
	s.events <- ""
	s.shows("")
	agenttest.Equal(t, "health", s.feed.Health().State, agent.Absent)
}

func TestThePasswordGoesNowhereElse(t *testing.T) {
	for text, want := range map[string]string{
		"http://127.0.0.1:80": "127.0.0.1:80", "http://localhost:80/x": "127.0.0.1:80", "http://0.0.0.0:80": "127.0.0.1:80",
		"http://[::]:80": "[::1]:80", "http://[::1]:80": "[::1]:80",
		"http://192.0.2.1:80": "", "http://localhost.example:80": "", "http://127.0.0.1:80@example.com:80": "", "https://127.0.0.1:80": "", "": "",
	} {
		got, err := loopback(text)
		agenttest.Equal(t, text, []any{got, err != nil}, []any{want, want == ""})
	}

	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request went elsewhere") }))
	defer elsewhere.Close()
	redirects := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer redirects.Close()
	for want, spoil := range map[string]func(*fakeService){
		"not running": func(s *fakeService) { s.announce(elsewhere.URL, math.MaxInt32) },
		"307":         func(s *fakeService) { s.announce(redirects.URL, os.Getpid()) },
		"401": func(s *fakeService) {
			s.Write(serviceFile, agenttest.Line(row{"url": s.server.URL, "pid": os.Getpid(), "password": password + "2"}))
		},
		"does not know": func(s *fakeService) { s.Write(serviceFile, agenttest.Line(row{"pid": password})) },
	} {
		s := newFakeService(t)
		spoil(s)
		s.run()
		s.shows("")
		if h := s.feed.Health(); !strings.Contains(h.Detail, want) || strings.Contains(fmt.Sprint(h), password) {
			t.Errorf("want %q and no password in %+v", want, h)
		}
	}
}

func TestAStopClosesDialogsAndEndsSubagentsFirst(t *testing.T) {
	s := working(t)
	s.session("child", "s")
	s.emit("session.execution.started", row{"sessionID": "child"})
	s.shows("s working")
	asked := s.permission("child", "p")
	s.set("/session/child/permission", []row{asked})
	s.take("/session/child/interrupt")
	s.take("/session/s/interrupt")
	agenttest.Must(t, s.feed.Stop(t.Context(), session.Observation{SessionID: "s"}))
	s.mu.Lock()
	defer s.mu.Unlock()
	agenttest.Equal(t, "the requests", s.posts, []string{
		`POST /api/session/child/permission/p/reply {"decision":"reject"}`, "POST /api/session/child/interrupt", "POST /api/session/s/interrupt",
	})
}
