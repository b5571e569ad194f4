package daemon

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/client"
	"whowaits/internal/client/clienttest"
	"whowaits/internal/config"
	"whowaits/internal/server/wire"
	"whowaits/internal/sys/proc"
)

type object = agenttest.Object

var must = agenttest.Must

const token = "test-token"

// rig is a whole daemon on a scratch home, reached over HTTP.
type rig struct {
	agenttest.Home
	*Daemon
	vars map[string]string
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{Home: agenttest.NewHome(t)}
	r.vars = map[string]string{"HOME": r.Dir, "WHOWAITS_TOKEN": token, "WHOWAITS_ADDR": "127.0.0.1:0", "WHOWAITS_MACHINE": "laptop"}
	t.Cleanup(r.stop)
	return r
}

func (r *rig) stop() {
	if r.Daemon != nil {
		must(r.T, r.Close())
		r.Daemon = nil
	}
}

// start starts or restarts the daemon, and waits for its index.
func (r *rig) start() *rig {
	r.T.Helper()
	r.startUnindexed().eventually("the index is complete", func() bool { return r.live().Index.Complete })
	return r
}

func (r *rig) startUnindexed() *rig {
	r.T.Helper()
	r.stop()
	settings := config.New()
	_, err := settings.Resolve(func(name string) string { return r.vars[name] })
	must(r.T, err)
	must(r.T, settings.CheckServe())
	r.Daemon, err = Start(context.Background(), Options{Settings: settings, Env: r.Env()})
	must(r.T, err)
	return r
}

func (r *rig) eventually(what string, holds func() bool) {
	r.T.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.T.Fatalf("waited in vain until %s; live: %+v", what, r.live().Sessions)
		}
	}
}

// api reads /api with the admin token.
func (r *rig) api() clienttest.Reader {
	return clienttest.Reader{T: r.T, Client: client.New(r.URL, token)}
}

// open sends a request with the admin token. headers are pairs of name and
// value, and an empty value removes the header.
func (r *rig) open(method, path, body string, headers ...string) *http.Response {
	r.T.Helper()
	request, err := http.NewRequestWithContext(r.T.Context(), method, r.URL+path, strings.NewReader(body))
	must(r.T, err)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		switch name, value := headers[i], headers[i+1]; {
		case name == "Host":
			request.Host = value
		case value == "":
			request.Header.Del(name)
		default:
			request.Header.Set(name, value)
		}
	}
	response, err := http.DefaultClient.Do(request)
	must(r.T, err)
	return response
}

type answer struct {
	Status int
	Body   string
	header http.Header
}

func (r *rig) do(method, path, body string, headers ...string) answer {
	r.T.Helper()
	response := r.open(method, path, body, headers...)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	must(r.T, err)
	return answer{response.StatusCode, strings.TrimSpace(string(text)), response.Header}
}

func decode[T any](t testing.TB, a answer) (value T) {
	t.Helper()
	if a.Status != http.StatusOK {
		t.Fatalf("got %d: %s", a.Status, a.Body)
	}
	must(t, json.Unmarshal([]byte(a.Body), &value))
	return value
}

func get[T any](r *rig, path string) T {
	r.T.Helper()
	return decode[T](r.T, r.do("GET", path, ""))
}

func (r *rig) expect(path string, status int, body string) {
	r.T.Helper()
	a := r.do("GET", path, "")
	equal(r.T, path, []any{a.Status, a.Body}, []any{status, body})
}

func (r *rig) live() wire.LiveView { return r.api().Live() }

func (r *rig) row(id string) wire.Live {
	for _, row := range r.live().Sessions {
		if row.ID == id {
			return row
		}
	}
	return wire.Live{Status: "gone"}
}

func (r *rig) await(id, status string) (row wire.Live) {
	r.T.Helper()
	r.eventually(id+" is "+status, func() bool { row = r.row(id); return row.Status == status })
	return row
}

// claudeSays writes a Claude Code status file that names this test as the process.
func (r *rig) claudeSays(id, status string, at time.Time, fields ...any) {
	self, _ := proc.Identify(os.Getpid())
	file := object{
		"pid": self.PID, "procStart": self.Start, "sessionId": id, "cwd": "/src/shop",
		"status": status, "waitingFor": "permission prompt", "statusUpdatedAt": at.UnixMilli(),
	}
	for i := 0; i < len(fields); i += 2 {
		file[fields[i].(string)] = fields[i+1]
	}
	r.Write(".claude/sessions/"+id+".json", agenttest.Line(file))
}

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func equal[T any](t fataler, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func ids(sessions []wire.Session) []string {
	all := []string{}
	for _, s := range sessions {
		all = append(all, s.ID)
	}
	return all
}
