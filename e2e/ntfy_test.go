//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/server/wire"
	"whowaits/internal/sys/proc"
)

// startNtfy starts a real ntfy server that refuses all but one token. It returns
// a topic's URL, and that token.
func (w *world) startNtfy() (topic, token string) {
	w.t.Helper()
	program := need(w.t, filepath.Join(root, ".tools", "conda", "bin", "ntfy"), "run micromamba create -p ./.tools/conda -c conda-forge ntfy")
	free, err := new(net.ListenConfig).Listen(w.t.Context(), "tcp", "127.0.0.1:0")
	check(w.t, err)
	addr := free.Addr().String()
	check(w.t, free.Close())
	w.write("ntfy.yml", fmt.Sprintf("listen-http: %q\nauth-file: %q\nauth-default-access: deny-all\nvisitor-request-limit-exempt-hosts: 127.0.0.1\n", addr, filepath.Join(w.tmp, "users.db")))
	config := "--config=" + filepath.Join(w.home, "ntfy.yml")
	server, err := harness.Start(w.command(w.t.Context(), program, "serve", config))
	check(w.t, err)
	w.t.Cleanup(func() { server.Stop(syscall.SIGTERM) })
	eventually(w.t, func() string {
		conn, err := new(net.Dialer).DialContext(w.t.Context(), "tcp", addr)
		if err != nil {
			return fmt.Sprintf("%v; ntfy printed %s", err, &server.Stderr)
		}
		check(w.t, conn.Close())
		return ""
	})
	w.env = append(w.env, "NTFY_PASSWORD=test")
	w.mustRun(program, "user", config, "add", "--role=admin", "me")
	made := w.run(program, "token", config, "add", "me")
	return "http://" + addr + "/agents", regexp.MustCompile(`tk_\w+`).FindString(made.stdout + made.stderr)
}

// ntfyEvent is what a subscriber of a topic gets.
type ntfyEvent struct {
	Event, Title, Message, Click string
	Priority                     int
	Sequence                     string `json:"sequence_id"`
}

// awaitNtfy waits until a topic holds n events. It polls ntfy's cache, since a subscriber
// may get a new event before the cached ones.
func awaitNtfy(t *testing.T, topic, token string, n int) (events []ntfyEvent) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, topic+"/json?poll=1&since=all", http.NoBody)
	check(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	eventually(t, func() string {
		response, err := (&http.Client{Timeout: patience}).Do(request)
		check(t, err)
		defer response.Body.Close()
		equal(t, "the status of a poll", http.StatusOK, response.StatusCode)
		events = nil
		for stream := json.NewDecoder(response.Body); stream.More(); {
			var e ntfyEvent
			check(t, stream.Decode(&e))
			events = append(events, e)
		}
		if len(events) != n {
			return fmt.Sprintf("want %d events in %s", n, dump(events))
		}
		return ""
	})
	return events
}

func TestNtfyShowsAWaitAndClearsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	topic, token := w.startNtfy()
	self, _ := proc.Identify(os.Getpid())
	const folder = "=?UTF-8?Q?x?= café" // which a header must not decode
	claudeSays := func(status string) {
		w.write(".claude/sessions/s.json", dump(map[string]any{
			"pid": self.PID, "procStart": self.Start, "sessionId": "s", "cwd": "/src/" + folder,
			"status": status, "waitingFor": "permission prompt", "statusUpdatedAt": time.Now().UnixMilli(),
		}))
	}
	w.env = append(w.env, "WHOWAITS_NTFY_URL="+topic, "WHOWAITS_NTFY_TOKEN="+token)
	d := w.start("--data", w.data, "--public-url", "https://box.example", "--notify-grace", "0s").indexed()

	claudeSays("waiting")
	shown := awaitNtfy(t, topic, token, 1)[0]
	equal(t, "the message", ntfyEvent{
		Event: "message", Title: "Needs you: claude in " + folder, Message: "It asks for permission",
		Click: "https://box.example/sessions/s#ask", Priority: 4, Sequence: shown.Sequence,
	}, shown)
	claudeSays("busy")
	equal(t, "the clearing", ntfyEvent{Event: "message_clear", Sequence: shown.Sequence}, awaitNtfy(t, topic, token, 2)[1])
	d.stop(syscall.SIGTERM)

	w.env = append(w.env, "WHOWAITS_NTFY_TOKEN=tk_"+strings.Repeat("x", 29))
	var test wire.NotifyTest
	check(t, w.serve().Post(t.Context(), "/api/notifications/test", "", &test))
	equal(t, "a wrong token", "the service answered 401 Unauthorized", test.Results[0].Error)
}
