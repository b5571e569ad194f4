package daemon

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/claude"
	"whowaits/internal/source/hook"
	"whowaits/internal/sys/proc"
)

// fireHook records a Claude Code event of the session "s1", as this process in pane w1:p1.
func (r *rig) fireHook(name, fields string) {
	r.T.Helper()
	recorder := hook.Recorder{Agent: claude.New(r.Env()), Data: r.Path(".local/share/whowaits")}
	recorder.Process, _ = proc.Identify(os.Getpid())
	recorder.Caller.Getenv = func(name string) string { return map[string]string{"HERDR_PANE_ID": "w1:p1"}[name] }
	recorder.Serve(r.T.Context(), strings.NewReader(fmt.Sprintf(`{%s"session_id":"s1","hook_event_name":%q}`, fields, name)), io.Discard)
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
