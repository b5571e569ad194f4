package hook_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/claude"
	"whowaits/internal/agent/codex"
	"whowaits/internal/agent/gemini"
	"whowaits/internal/agent/opencode"
	"whowaits/internal/agent/qwen"
	"whowaits/internal/session"
	"whowaits/internal/source/hook"
	"whowaits/internal/sys/proc"
)

var must = agenttest.Must

// rig records as this very process, and reads what a daemon would.
type rig struct {
	hook.Recorder
	t    testing.TB
	feed *hook.Feed
	now  session.Time
	last []session.Observation
}

func newRig(t testing.TB, describe func(agent.Env) agent.Agent, args ...string) *rig {
	t.Helper()
	env := agenttest.NewHome(t).Env()
	r := &rig{t: t, now: session.Now().Add(-time.Hour)}
	r.Agent, r.Data, r.Caller = describe(env), env.Home, agent.Caller{Args: args, Getenv: env.Getenv}
	r.Process, _ = proc.Identify(os.Getpid())
	r.restart()
	return r
}

func (r *rig) restart() {
	r.feed, r.last = hook.NewFeed(r.Data, r.Agent.Name), nil
	r.changes()
}

func payload(name, fields string) string {
	return fmt.Sprintf(`{%s"session_id":"s","hook_event_name":%q}`, fields, name)
}

func (r *rig) fire(name, fields string) {
	r.now += 1000
	must(r.t, r.Record(context.Background(), payload(name, fields), r.now))
}

// changes describes each report that the feed has yet to make.
func (r *rig) changes() string {
	var told []string
	for {
		all, err := r.feed.Read()
		must(r.t, err)
		if reflect.DeepEqual(all, r.last) {
			return strings.Join(told, " > ")
		}
		r.last = all
		var rows []string
		for _, o := range all {
			row := fmt.Sprint(o.SessionID, " ", o.Status, " ", o.Outcome)
			if o.Ask != nil {
				row += o.Ask.Summary
			}
			rows = append(rows, strings.TrimSpace(row))
		}
		if line := strings.Join(rows, ", "); told == nil || told[len(told)-1] != line {
			told = append(told, line)
		}
	}
}

func (r *rig) expect(want string) {
	r.t.Helper()
	if got := r.changes(); got != want {
		r.t.Fatalf("got  %s\nwant %s", got, want)
	}
}

func bash(command string) string {
	return fmt.Sprintf(`"tool_name":"Bash","tool_input":{"command":%q},`, command)
}

func TestABurstLosesNoStepAndAStartFindsOnlyThePresent(t *testing.T) {
	r := newRig(t, claude.New)
	r.fire("SessionStart", "")
	r.fire("UserPromptSubmit", "")
	r.fire("PermissionRequest", bash("make ship"))
	r.expect("s idle > s working > s blocked Bash: make ship")
	r.restart()
	if len(r.last) != 1 || r.last[0].Status != session.Blocked || r.last[0].At != r.now {
		t.Errorf("a wait since %d is found as %+v", r.now, r.last)
	}
	for range 50 {
		r.fire("UserPromptSubmit", "")
		r.fire("Stop", "")
	}
	r.expect("s idle completed")
}

func TestAsksOfParallelCallsAndSubagentsAreKeptApart(t *testing.T) {
	r := newRig(t, claude.New)
	r.fire("UserPromptSubmit", "")
	r.fire("PermissionRequest", bash("first thing"))
	r.fire("PermissionRequest", `"agent_id":"a",`+bash("second thing"))
	r.fire("PostToolUse", bash("another thing"))
	r.fire("PostToolBatch", `"agent_id":"b",`)
	r.expect("s working > s blocked Bash: first thing > s blocked Bash: first thing — or — Bash: second thing")
	r.fire("PostToolUse", bash("first thing"))
	r.fire("Stop", `"background_tasks":[{"id":"a","type":"subagent","status":"running"}],`)
	r.expect("s blocked Bash: second thing")
	r.fire("PostToolUse", `"agent_id":"a",`+bash("second thing"))
	r.fire("SubagentStop", `"agent_id":"a",`)
	r.expect("s working")
	r.fire("Stop", `"background_tasks":[{"id":"server","type":"shell","status":"running"}],`)
	r.fire("SubagentStop", `"agent_id":"a suggestion",`)
	r.expect("s idle completed")
}

func TestEventsThatTrailATurnOrASessionReviveNeither(t *testing.T) {
	r := newRig(t, codex.New)
	r.fire("UserPromptSubmit", "")
	r.fire("Interrupt", "")
	r.fire("PostToolUse", bash("sleep 9"))
	r.fire("UserPromptSubmit", `"transcript_path":null,`)
	r.expect("s working > s idle cancelled")
	r.fire("SessionEnd", "")
	r.fire("Stop", "")
	r.changes()
	if len(r.last) != 0 {
		t.Errorf("after its end: %+v", r.last)
	}
}

func TestAHeadlessRunIsNeverBlocked(t *testing.T) {
	for _, r := range []*rig{newRig(t, claude.New), newRig(t, qwen.New, "qwen", "--prompt=go")} {
		r.Caller.Getenv = func(name string) string { return map[string]string{"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}[name] }
		r.fire("UserPromptSubmit", `"prompt":"go",`)
		r.fire("PermissionRequest", bash("make ship"))
		r.expect("s working")
	}
}

func TestARateLimitSaysWhenItEnds(t *testing.T) {
	r := newRig(t, qwen.New)
	r.fire("UserPromptSubmit", `"prompt":"go",`)
	r.fire("StopFailure", `"error":"rate_limit","error_details":"429 Please try again in 20s",`)
	r.expect("s working > s idle rate_limited")
	if r.last[0].ResetAt != r.now+20_000 {
		t.Errorf("stopped at %d, and resets at %d", r.now, r.last[0].ResetAt)
	}
}

func TestOnlyAProcessOfOneTerminalNamesItsPane(t *testing.T) {
	for arg, want := range map[string]string{"--no-daemon": "acme/w1:p2", "app-server": ""} {
		r := newRig(t, codex.New, "codex", arg)
		r.Caller.Getenv = func(name string) string {
			return map[string]string{"HERDR_PANE_ID": "w1:p2", "HERDR_SOCKET_PATH": "/h/sessions/acme/herdr.sock"}[name]
		}
		r.fire("UserPromptSubmit", "")
		r.changes()
		if r.last[0].Terminal.Target != want {
			t.Errorf("codex %s is in %q, want %q", arg, r.last[0].Terminal.Target, want)
		}
	}
}

func TestADeadProcessSaysNothingAndItsProcessFileIsDeleted(t *testing.T) {
	r := newRig(t, gemini.New)
	r.Process.PID = 1 << 30
	r.fire("BeforeAgent", "")
	r.restart()
	if left, _ := os.ReadDir(r.feed.Dir); len(r.last)+len(left) != 0 {
		t.Errorf("it says %+v, and leaves %v", r.last, left)
	}
}

func TestAnUnreadableProcessFileIsSkippedAndThenReplaced(t *testing.T) {
	r := newRig(t, gemini.New)
	must(t, os.MkdirAll(r.feed.Dir, 0o700))
	must(t, os.WriteFile(filepath.Join(r.feed.Dir, fmt.Sprint(os.Getpid(), ".json")), []byte(`{"threads":[nu`), 0o600))
	r.expect("")
	r.fire("BeforeAgent", "")
	r.expect("s working")
	if id, ok := hook.SessionHeldBy(r.Data, os.Getpid()); id != "s" || !ok {
		t.Errorf("this process holds %q", id)
	}
}

func TestConcurrentHooksLoseNoEvent(t *testing.T) {
	r := newRig(t, codex.New)
	var hooks sync.WaitGroup
	for i := range 4 {
		hooks.Go(func() {
			for r.Record(t.Context(), payload("UserPromptSubmit", fmt.Sprintf(`"session_id":"%d",`, i)), r.now) != nil {
				t.Log("the machine is too busy for a hook's time limit")
			}
		})
	}
	hooks.Wait()
	r.changes()
	if len(r.last) != 4 {
		t.Errorf("of 4 sessions: %+v", r.last)
	}
}

func TestAHookGivesUpOnInputThatNeverEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, claude.New)
		in, agentSide := io.Pipe()
		began := time.Now()
		r.Serve(t.Context(), in, io.Discard)
		if waited := time.Since(began); waited >= time.Duration(codex.New(agent.Env{Getenv: r.Caller.Getenv}).Hooks.Timeout)*time.Second {
			t.Errorf("it waited %s of fake time, by when an agent has given up on it", waited)
		}
		must(t, agentSide.Close())
	})
}

func TestAPluginsStreamSurvivesABadLine(t *testing.T) {
	r := newRig(t, opencode.New)
	busy := `{"type":"session.status","properties":{"sessionID":%q,"status":{"type":"busy"}}}` + "\r\n"
	idle := strings.Replace(busy, "busy", "idle", 1)
	r.Serve(t.Context(), strings.NewReader(fmt.Sprintf("{oops\n\n"+busy+idle+busy, "old", "old", "new")), io.Discard)
	r.expect("old working > old idle completed > new working")
}

func FuzzRecord(f *testing.F) {
	f.Add(payload("PermissionRequest", bash("ls")), payload("Stop", `"background_tasks":[{"status":"running"}],`))
	f.Add(`{"type":"session.created","properties":{"info":{"id":"a","parentID":"a"}}}`, `{"type":"question.asked","properties":{"sessionID":"a"}}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, describe := range []func(agent.Env) agent.Agent{claude.New, codex.New, gemini.New, qwen.New, opencode.New} {
			r := newRig(t, describe)
			must(t, r.Record(t.Context(), first, r.now))
			must(t, r.Record(t.Context(), second, r.now+1))
			r.changes()
			for _, o := range r.last {
				if o.SessionID == "" || session.Clean(o.SessionID+o.Directory) != o.SessionID+o.Directory || (o.Status == session.Blocked) != (o.Reason != "") {
					t.Errorf("%+v", o)
				}
			}
		}
	})
}
