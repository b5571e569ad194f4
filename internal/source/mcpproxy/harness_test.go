package mcpproxy

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/all"
	"whowaits/internal/session"
)

var must = agenttest.Must

// TestMain lets the test binary play the wrapper and the server.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 3 && os.Args[1] == "wrap":
		code, err := Wrap(Options{
			Command: os.Args[3:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv,
			Agents: all.Known(), Data: func() string { return os.Args[2] }, HeldBy: func(string, int) (string, bool) { return "", false },
		})
		if err != nil {
			panic(err)
		}
		os.Exit(code)
	case len(os.Args) > 1 && os.Args[1] == "serve":
		serveShop()
	default:
		m.Run()
	}
}

func self(t testing.TB) string {
	t.Helper()
	path, err := os.Executable()
	must(t, err)
	return path
}

// wrapper returns a process that wraps the server and records in data.
func wrapper(t testing.TB, data string, server ...string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, self(t), append([]string{"wrap", data}, server...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
	return cmd
}

// readLog parses the log in data, if there is one, as the index would.
func readLog(t testing.TB, data string) *session.Batch {
	t.Helper()
	logs, err := filepath.Glob(folderIn(data).log("*"))
	must(t, err)
	if len(logs) > 1 {
		t.Fatalf("one process wrote %q", logs)
	}
	b, p := &session.Batch{}, &parser{}
	for _, log := range logs {
		text, err := os.ReadFile(log)
		must(t, err)
		for line := range strings.Lines(string(text)) {
			p.Parse(line, b)
		}
	}
	return b
}

// story puts each message on a line.
func story(b *session.Batch) (lines []string) {
	for _, m := range b.Messages {
		switch {
		case m.Kind == session.Call:
			lines = append(lines, strings.TrimSpace(fmt.Sprint(m.CallID, " ", m.Tool, " ", m.Input)))
		case m.Failed:
			lines = append(lines, fmt.Sprint(m.CallID, " failed: ", m.Text))
		case m.Kind == session.Result:
			lines = append(lines, fmt.Sprint(m.CallID, " gave ", m.ResultChars))
		default:
			lines = append(lines, m.Text)
		}
	}
	return lines
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func hello(client string) string {
	return fmt.Sprintf(`{"id":0,"method":"initialize","params":{"clientInfo":{"name":%q,"version":"1.2"}}}`, client)
}

func toolCall(id, arguments string) string {
	return fmt.Sprintf(`{"id":%s,"method":"tools/call","params":{"name":"find","arguments":%s}}`, id, arguments)
}
