//go:build e2e && linux

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"whowaits/e2e/harness"
	"whowaits/internal/agent/agenttest"
)

// memoryCap is the most MiB that these inputs may make the daemon take.
const memoryCap = 300

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestFaultHugeTranscriptsStayUnderTheMemoryCap(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	files := w.files()

	long := w.transcript("long")
	check(t, os.Truncate(w.place(long.File()), 1<<30))
	files.Append(long.File(), "\n", long.Turn("after a line of 1 GiB"))

	deep := w.transcript("deep")
	files.Append(deep.File(), `{"type":"user","message":`, nested(4<<20), "}\n",
		strings.Replace(deep.Bash("a", "ls"), `"ls"`, nested(9000), 1), deep.Turn("after the nesting"))

	// Codex writes a call's arguments as JSON inside a string.
	inner := &agenttest.Codex{ID: "inner", Clock: agenttest.LongAgo()}
	files.Write(inner.File(), inner.Meta(nil), inner.Start("go"),
		inner.Record("response_item", agenttest.Object{"type": "function_call", "name": "shell", "call_id": "a", "arguments": strings.Repeat("[", 8<<20)}),
		inner.Finish("done"))

	// Frames may follow one another, so these 8 GiB cost little to pack.
	bomb := &agenttest.Codex{ID: "bomb", Clock: agenttest.LongAgo()}
	packer, err := zstd.NewWriter(nil)
	check(t, err)
	files.Write(bomb.File()+".zst", string(packer.EncodeAll([]byte(bomb.Meta(nil)+bomb.Turn("go")), nil)),
		strings.Repeat(string(packer.EncodeAll(make([]byte, 16<<20), nil)), 512))
	w.write(".claude/settings.json", nested(400_000))
	w.write(".claude/sessions/1.json", `{"pid":`+nested(400_000)+"}")

	d := w.serve()
	d.awaitPrompts(map[string]int{"long": 2, "deep": 2, "inner": 1, "bomb": 1})
	found, err := d.Found(t.Context(), "nesting")
	check(t, err)
	equal(t, "what follows is searchable", true, len(found) > 0)
	for _, id := range []string{"deep", "inner"} {
		check(t, d.Get(t.Context(), "/api/agents/"+id+"/messages", nil))
		w.mustRun(binary, "export", id, "--data", w.data)
	}
	report := w.mustRun(binary, "doctor", "--data", w.data)
	for _, want := range []string{
		"long.jsonl: lines skipped as longer than 32 MiB or 200000 list items: 1", "deep.jsonl: lines skipped as not valid JSON: 1",
		"bomb.jsonl.zst: it unpacks to over", "settings.json: it has too many",
	} {
		if !strings.Contains(report, want) {
			t.Errorf("doctor does not say %q:\n%s", want, report)
		}
	}
	checkPeak(t, d.PID(), memoryCap)
}

func TestFaultHugeHookInputIsDropped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.serve()
	ask := `{"hook_event_name":"PermissionRequest","session_id":"%s","tool_name":"Other","tool_input":{"a":%s}}`
	w.hook("codex", fmt.Appendf(nil, ask, "deep", nested(4<<20)))
	w.hook("codex", fmt.Appendf(nil, ask, "long", `"`+strings.Repeat("a", 65<<20)+`"`))
	w.hook("codex", []byte(hookPrompt))
	d.awaitStatus("hooked", "working")
	equal(t, "live sessions", 1, len(d.live()))
}

// dial opens a connection to the daemon, and sends the start of a request.
func (d daemon) dial(sent string) net.Conn {
	d.t.Helper()
	conn, err := (&net.Dialer{}).DialContext(d.t.Context(), "tcp", d.Addr())
	check(d.t, err)
	d.t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, sent)
	check(d.t, err)
	return conn
}

func TestFaultHugeAndStalledRequestsStayUnderTheMemoryCap(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.transcript("s")
	w.claudeSays("s", "busy")
	d := w.serve()

	headers := " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + harness.Token + "\r\nContent-Type: application/json\r\n"
	for range 100 {
		d.dial("GET /api/live" + headers)
		d.dial("POST /api/agents/s/reply" + headers + "Content-Length: 1000000\r\n\r\n{")
		d.dial("POST /session" + headers + "Content-Length: 10000000\r\n\r\n{")
		d.dial("GET /api/events" + headers + "\r\n") // and never reads
	}
	for _, c := range []struct {
		path, body string
		want       int
	}{
		{"/api/agents/s/reply", `{"text":"` + strings.Repeat("a", 1<<20) + `"}`, http.StatusRequestEntityTooLarge},
		{"/session", `{"cwd":"` + strings.Repeat("a", 10<<20) + `"}`, http.StatusRequestEntityTooLarge},
		{"/api/agents/s/reply", `{"text":` + nested(400_000) + "}", http.StatusBadRequest},
		{"/session", `{"cwd":` + nested(4<<20) + "}", http.StatusBadRequest},
		{"/pair", nested(1000), http.StatusBadRequest},
		{"/api/agents?q=" + strings.Repeat("a", 80<<10), "", http.StatusRequestHeaderFieldsTooLarge},
	} {
		equal(t, "the status for "+c.path[:min(len(c.path), 20)], c.want, statusOf(d.Post(t.Context(), c.path, c.body, nil)))
	}
	endless, chunk := d.dial("POST /session"+headers+"Content-Length: 1073741824\r\n\r\n"), bytes.Repeat([]byte(" "), 1<<20)
	sent := 0
	for err := error(nil); err == nil && sent < 1024; sent++ {
		_, err = endless.Write(chunk)
	}
	if sent == 1024 {
		t.Error("the daemon took a body of 1 GiB")
	}

	w.claudeSays("s", "waiting")
	d.awaitStatus("s", "blocked permission")
	checkPeak(t, d.PID(), memoryCap)
}
