//go:build unix

package daemon

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/all"
	"whowaits/internal/server/wire"
	"whowaits/internal/source/mcpproxy"
)

// mcpClient has a wrapper whose server is cat, so it can play the server too.
type mcpClient struct {
	t     testing.TB
	in    io.WriteCloser
	close func()
}

// startMCP connects a client whose environment names the session "s1".
func (r *rig) startMCP(client string) mcpClient {
	r.T.Helper()
	stdin, in := io.Pipe()
	ended := make(chan error)
	go func() {
		_, err := mcpproxy.Wrap(mcpproxy.Options{
			Command: []string{"cat"}, Stdin: stdin, Stdout: io.Discard, Stderr: io.Discard,
			Agents: all.Known(), Getenv: func(string) string { return "s1" }, HeldBy: func(string, int) (string, bool) { return "", false },
			Data: func() string { return r.Path(".local/share/whowaits") },
		})
		_ = stdin.Close()
		ended <- err
	}()
	c := mcpClient{r.T, in, sync.OnceFunc(func() {
		must(r.T, in.Close())
		must(r.T, <-ended)
	})}
	r.T.Cleanup(c.close)
	c.send(`{"id":0,"method":"initialize","params":{"clientInfo":{"name":%q,"version":"3.1"}}}`, client)
	return c
}

func (c mcpClient) send(format string, args ...any) {
	c.t.Helper()
	_, err := fmt.Fprintf(c.in, format+"\n", args...)
	must(c.t, err)
}

func (c mcpClient) call(id int, tool, arguments, answer string) {
	c.t.Helper()
	c.send(`{"id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
	c.send(`{"id":%d,%s}`, id, answer)
}

// awaitClients waits for History's totals, given as "CLIENT SESSIONS/CALLS/ERRORS".
func (r *rig) awaitClients(want string) (page wire.SessionPage) {
	r.T.Helper()
	r.eventually("the clients are "+want, func() bool {
		page = r.api().Sessions()
		var got []string
		for _, c := range page.Clients {
			got = append(got, fmt.Sprintf("%s %d/%d/%d", c.Client, c.Sessions, c.Calls, c.Errors))
		}
		return strings.Join(got, ", ") == want
	})
	return page
}

func TestAnyMCPClientShowsInHistory(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	c := r.startMCP("editor")
	c.call(1, "search", `{"query":"tea","url":"https://me:hunter2@shop"}`, `"result":{"content":[]}`)
	c.call(2, "buy", `{}`, `"error":{"code":1,"message":"not for sale"}`)
	r.eventually("it is connected", func() bool { return len(r.live().Sessions) == 1 })
	s := r.awaitClients("editor 1/2/1").Running[0]
	folder, err := os.Getwd()
	must(t, err)
	equal(t, "session", []any{*s.ClientVersion, *s.Directory, *s.PID, *s.LastTool, s.Title}, []any{"3.1", folder, os.Getpid(), "buy", "MCP server cat"})
	row := r.row(s.ID)
	equal(t, "live row", []string{row.Client, row.Status, row.Source}, []string{"editor", "unknown", "mcp"})

	calls := r.api().Calls(s.ID).Calls
	failed, passed := calls[0], calls[1]
	equal(t, "failed call", []any{failed.Tool, failed.OK, *failed.Error}, []any{"buy", false, "not for sale"})
	equal(t, "passed call", []any{passed.OK, *passed.Arguments, *passed.ResultChars, *passed.DurationMS >= 0},
		[]any{true, `{"query":"tea","url":"https://me:[redacted]@shop"}`, len(`{"content":[]}`), true})

	c.close()
	r.await(s.ID, "gone")
	equal(t, "finished sessions", ids(r.awaitClients("editor 1/2/1").Sessions), []string{s.ID})
}

func TestMCPCallsMadeWhileWeAreDownAreKept(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.startMCP("")
	c.call(1, "search", `{}`, `"result":{}`)
	c.close()
	equal(t, "finished sessions", r.start().awaitClients("Unknown client 1/1/0").Total, 1)
}

func TestAJoinedMCPCallCountsOnce(t *testing.T) {
	t.Parallel()
	for _, first := range []string{"transcript", "wrapper"} {
		t.Run(first+" first", func(t *testing.T) {
			t.Parallel()
			r := newRig(t).start()
			claude := agenttest.Claude{ID: "s1"}
			transcribe := func() {
				r.Write(claude.File(), claude.User("Find tea"), claude.Bash("c1", "search"), claude.Result("c1", "none", true))
			}
			if first == "transcript" {
				transcribe()
				r.awaitClients("claude 1/1/1")
			}
			c := r.startMCP("claude-code")
			c.call(1, "search", `{}`, `"result":{"isError":true}`)
			r.eventually("the wrapper's log is read", func() bool {
				logs, _ := os.ReadDir(r.Path(".local/share/whowaits/mcp"))
				return len(logs) > 0 && strings.Contains(r.do("GET", "/api/agents/"+strings.TrimSuffix(logs[0].Name(), ".jsonl"), "").Body, `"errors":1`)
			})
			if first == "wrapper" {
				r.awaitClients("claude-code 1/1/1") // until there is a transcript, this is the only record
				transcribe()
			}
			page := r.awaitClients("claude 1/1/1")
			equal(t, "sessions", ids(append(page.Running, page.Sessions...)), []string{"s1"})
			equal(t, "live rows", len(r.live().Sessions), 0)
		})
	}
}

func TestFourSourcesMakeOneRowAndOneLine(t *testing.T) {
	for _, first := range []string{"herdr", "hook"} {
		t.Run(first+" first", func(t *testing.T) {
			r := newHerdrRig(t)
			h := r.herdr("default")
			r.start()
			launches := []func(){
				func() { h.Open("w1:t1", "w1:p1"); h.Launch("w1:p1", "claude", "idle") },
				func() { r.fireHook("SessionStart", "") },
			}
			if first == "hook" {
				slices.Reverse(launches)
			}
			launches[0]()
			r.awaitPane("w1:p1", "idle")
			launches[1]()
			r.eventually("the pane speaks for the session", func() bool { return r.row("s1").Source == "herdr" })
			wrapper := r.startMCP("claude-code")
			transcript := agenttest.Claude{ID: "s1"}

			r.fireHook("UserPromptSubmit", "")
			r.Write(transcript.File(), transcript.User("Find tea"))
			h.Set("w1:p1", "working")
			r.await("s1", "working")

			r.Append(transcript.File(), transcript.Bash("c1", "find tea"))
			r.fireHook("PermissionRequest", `"tool_name":"Bash","tool_input":{"command":"find tea"},`)
			h.Set("w1:p1", "blocked")
			r.eventually("the ask shows", func() bool {
				row := r.row("s1")
				return row.Reason == "permission" && row.Ask != nil && row.Ask.Summary == "Bash: find tea"
			})
			h.Set("w1:p1", "working")
			r.await("s1", "working")

			wrapper.call(1, "search", `{}`, `"result":{}`)
			r.fireHook("PostToolBatch", "")
			r.Append(transcript.File(), transcript.Result("c1", "green", false), transcript.Reply("Found it"))
			time.Sleep(5 * time.Millisecond) // the Stop is dated after the turn began
			r.fireHook("Stop", "")
			h.Set("w1:p1", "idle")
			equal(t, "outcome", r.await("s1", "done").Outcome, "completed")
			equal(t, "live rows", len(r.live().Sessions), 1)

			wrapper.close()
			r.fireHook("SessionEnd", "")
			h.Release("w1:p1")
			r.eventually("it has gone", func() bool { return !r.row("s1").Connected })
			page := r.awaitClients("claude 1/1/0")
			equal(t, "history", ids(append(page.Running, page.Sessions...)), []string{"s1"})
			var line []string
			for _, e := range slices.Backward(r.rig.api().Timeline().Entries) {
				line = append(line, fmt.Sprint(e.SessionID, " ", e.To))
			}
			equal(t, "timeline", strings.Join(line, ", "), "s1 idle, s1 working, s1 blocked, s1 working, s1 done, s1 gone")
		})
	}
}
