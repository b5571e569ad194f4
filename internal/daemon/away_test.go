//go:build unix

package daemon

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent/claude"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/source/hook"
	"whowaits/internal/sys/proc"
)

// runHook starts Claude Code's hook for the session "s1", as this process. What it returns waits for the hook's output.
func (r *rig) runHook(event, fields string) (printed func() string) {
	recorder := hook.Recorder{
		Agent: claude.New(r.Env()), Data: r.Path(".local/share/whowaits"), MayAwaitReply: true, Watched: func() bool { return true },
	}
	recorder.Process, _ = proc.Identify(os.Getpid())
	recorder.Caller.Getenv = func(name string) string { return map[string]string{"CLAUDE_CODE_ENTRYPOINT": "cli"}[name] }
	payload := fmt.Sprintf(`{%s"session_id":"s1","hook_event_name":%q}`, fields, event)
	var out strings.Builder
	var running sync.WaitGroup
	running.Go(func() { recorder.Serve(r.T.Context(), strings.NewReader(payload), &out) })
	r.T.Cleanup(running.Wait)
	return func() string {
		running.Wait()
		return out.String()
	}
}

func TestAwayModeIsForOperatorsAndALimitedTime(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	r.claudeSays("s1", "idle", time.Now())
	reader := r.pair("read_only")
	equal(t, "a read-only device", r.do("PUT", "/api/away", `{"on":true}`, "Authorization", reader).Status, 403)
	equal(t, "too long", r.do("PUT", "/api/away", `{"on":true,"minutes":721}`).refusal(), "400 invalid_time")
	away, err := r.api().Client.Away(t.Context())
	equal(t, "at first", []any{away.On, err}, []any{false, nil})

	equal(t, "on", r.do("PUT", "/api/away", `{"on":true}`, "Authorization", r.pair("operator")).Status, 200)
	away, err = r.start().api().Client.Away(t.Context())
	equal(t, "after a restart", []any{away.On, away.Device, away.Problem, err},
		[]any{true, "device", `Claude Code's turns may not wait, since its hooks are not installed: run "whowaits setup claude"`, nil})
}

func TestATurnOnAnotherMachineWaitsForAReply(t *testing.T) {
	t.Parallel()
	_, url := pgtest.ForTest(t)
	server, laptop := newMember(t, "server", url).start(), newMember(t, "laptop", url).start()
	laptop.awaitMachine("server", true)
	phone := laptop.pair("operator")
	send := func(method, path, body string) int {
		return laptop.do(method, path, body, "Authorization", phone).Status
	}
	finish := func(words string) func() string {
		printed := server.runHook("Stop", fmt.Sprintf(`"last_assistant_message":%q,`, words))
		laptop.eventually("it is done, and takes a reply", func() bool {
			row := laptop.row("s1")
			return row.Status == "done" && row.LastWords == words && slices.Contains(row.Can, "reply")
		})
		return printed
	}

	equal(t, "on", send("PUT", "/api/away", `{"on":true,"minutes":60}`), 200)
	server.claudeSays("s1", "busy", time.Now()) // as it does throughout
	server.runHook("UserPromptSubmit", "")()
	laptop.await("s1", "working")
	printed := finish("Shall I?")
	equal(t, "the reply", send("POST", "/api/agents/s1/reply", `{"text":"Do"}`), 200)
	equal(t, "what Claude Code is told", gjson.Get(printed(), "reason").Str, "The user replied through whowaits:\nDo")
	laptop.await("s1", "working")

	printed = finish("Done.")
	finished := server.row("s1")
	equal(t, "off", send("PUT", "/api/away", `{"on":false}`), 200)
	equal(t, "what it is told then", printed(), "")
	server.eventually("it takes no reply", func() bool { return !slices.Contains(server.row("s1").Can, "reply") })
	equal(t, "the row", []any{server.row("s1").Status, server.row("s1").Since}, []any{"done", finished.Since})

	// A later date would be a second result, and be notified.
	server.claudeSays("s1", "idle", time.Now())
	row := server.start().await("s1", "done")
	equal(t, "its date, once Claude Code has gone idle", row.Since, finished.Since)
}
