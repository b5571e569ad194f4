package hook_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/claude"
	"whowaits/internal/agent/codex"
	"whowaits/internal/agent/gemini"
	"whowaits/internal/agent/opencode"
	"whowaits/internal/agent/qwen"
	"whowaits/internal/session"
)

const (
	allowed      = `{"hookSpecificOutput":{"decision":{"behavior":"allow"},"hookEventName":"PermissionRequest"}}` + "\n"
	stillWaiting = "(still waiting)"
)

// bubble runs a test in fake time, with an agent that runs in a terminal.
func bubble(t *testing.T, describe func(agent.Env) agent.Agent, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, describe)
		r.Caller.PID, r.Watched = r.Process.PID, func() bool { return true }
		r.setenv(map[string]string{"CLAUDE_CODE_ENTRYPOINT": "cli"})
		test(r)
	})
}

func (r *rig) setenv(env map[string]string) {
	r.Caller.Getenv = func(name string) string { return env[name] }
}

// pidFile writes what the agent says of its own process.
func (r *rig) pidFile(content string) {
	dir := filepath.Join(r.Agent.Home, "sessions")
	must(r.t, os.MkdirAll(dir, 0o700))
	must(r.t, os.WriteFile(filepath.Join(dir, fmt.Sprint(r.Process.PID, ".json")), []byte(content), 0o600))
}

func (r *rig) equal(got, want any) {
	r.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Fatal(diff)
	}
}

// run is one run of the hook.
type run struct {
	terminate func()
	done      chan struct{}
	out       strings.Builder
}

func (r *rig) request(fields string) *run { return r.start(agent.AskEvent, fields) }

func (r *rig) start(name, fields string) *run {
	ctx, cancel := context.WithCancel(r.t.Context())
	h := &run{terminate: cancel, done: make(chan struct{})}
	recorder := r.Recorder
	go func() {
		defer close(h.done)
		recorder.Serve(ctx, strings.NewReader(payload(name, fields)), &h.out)
	}()
	synctest.Wait()
	return h
}

// printed gives the hook time to end, and returns what it wrote.
func (h *run) printed() string {
	select {
	case <-h.done:
		return h.out.String()
	case <-time.After(10 * time.Second):
		return stillWaiting
	}
}

// asks returns the n asks that can be answered.
func (r *rig) asks(n int) (all []session.Ask) {
	r.t.Helper()
	r.changes()
	for _, o := range r.last {
		all = append(all, o.Asks...)
	}
	if len(all) != n {
		r.t.Fatalf("want %d asks, got %+v", n, all)
	}
	return all
}

func (r *rig) answer(a session.Answer) error {
	return r.feed.Answer(r.t.Context(), session.Observation{}, a)
}

func (r *rig) expectStale(ask session.Ask) {
	r.t.Helper()
	if err := r.answer(session.Answer{Ask: ask, Allow: true}); !errors.Is(err, session.ErrStaleAsk) {
		r.t.Fatalf("a late answer gives %v", err)
	}
}

func TestAnAskOutlastsHoursAndARestart(t *testing.T) {
	bubble(t, claude.New, func(r *rig) {
		h := r.request(bash("make ship"))
		ask := r.asks(1)[0]
		time.Sleep(2 * time.Hour)
		r.restart()
		r.equal(r.asks(1)[0], ask)
		must(r.t, r.answer(session.Answer{Ask: ask, Allow: true}))
		r.equal(h.printed(), allowed)
		r.expect("s working")
		r.expectStale(ask)
	})
}

func TestAnAskWithNoKeyIsLeftToTheTerminal(t *testing.T) {
	bubble(t, claude.New, func(r *rig) {
		h := r.request(bash("make ship"))
		ask := r.asks(1)[0]
		file := filepath.Join(r.feed.Dir, ask.ID+".ask")
		posted, err := os.ReadFile(file)
		must(r.t, err)
		must(r.t, os.WriteFile(file, []byte(strings.Replace(string(posted), `"key":`, `"unknown":`, 1)), 0o600))
		r.expectStale(ask)
		r.restart()
		r.asks(0)
		r.equal(h.printed(), "")
	})
}

func TestAWaitThatEndsWithNoAnswerDecidesNothing(t *testing.T) {
	for name, end := range map[string]func(*rig, *run){
		"SIGTERM":          func(_ *rig, h *run) { h.terminate() },
		"the tool ended":   func(r *rig, _ *run) { r.fire("PostToolUse", bash("make ship")) },
		"a new prompt":     func(r *rig, _ *run) { r.fire("UserPromptSubmit", "") },
		"the session ends": func(r *rig, _ *run) { r.fire("SessionEnd", "") },
		"the prompt left":  func(r *rig, _ *run) { r.pidFile(`{"status":"busy"}`) },
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, claude.New, func(r *rig) {
				r.pidFile(`{"status":"waiting"}`)
				h := r.request(bash("make ship"))
				r.equal(h.printed(), stillWaiting)
				ask := r.asks(1)[0]
				end(r, h)
				r.expectStale(ask)
				r.equal(h.printed(), "")
				r.asks(0)
			})
		})
	}
}

func TestAnAskWhoseHookWasKilledIsOnlyShown(t *testing.T) {
	bubble(t, claude.New, func(r *rig) {
		r.request(bash("make ship"))
		ask := r.asks(1)[0]
		orphan := fmt.Sprintf(`{"ask":{"ID":%q},"waiter":{"pid":-1}}`, ask.ID)
		must(r.t, os.WriteFile(filepath.Join(r.feed.Dir, ask.ID+".ask"), []byte(orphan), 0o600))
		r.expectStale(ask)
		r.restart()
		r.asks(0)
		r.equal(r.last[0].Ask.ID, ask.ID)
	})
}

func TestOfAnswersThatRaceTheTerminalAtMostOneApplies(t *testing.T) {
	bubble(t, claude.New, func(r *rig) {
		var earlier []session.Ask
		for round := range 12 {
			h := r.request(bash("the same every time"))
			ask := r.asks(1)[0]
			for _, old := range earlier {
				r.expectStale(old)
			}
			earlier = append(earlier, ask)
			var racers sync.WaitGroup
			won := make([]string, 3)
			for i := range won {
				racers.Go(func() {
					time.Sleep(time.Duration(i/2) * 200 * time.Millisecond)
					if r.answer(session.Answer{Ask: ask, Message: fmt.Sprint("device", i)}) == nil {
						won[i] = fmt.Sprint("device", i)
					}
				})
			}
			time.Sleep(time.Duration(round%3+1) * 100 * time.Millisecond) // before, as and after the hook looks
			r.fire("PostToolBatch", "")
			racers.Wait()
			r.equal(gjson.Get(h.printed(), "hookSpecificOutput.decision.message").Str, strings.Join(won, ""))
		}
	})
}

func TestAnIdenticalAskTakesThePlaceOfTheOneBefore(t *testing.T) {
	bubble(t, claude.New, func(r *rig) {
		first := r.request(bash("make ship"))
		old := r.asks(1)[0]
		second := r.request(bash("make ship"))
		r.expectStale(old)
		must(r.t, r.answer(session.Answer{Ask: r.asks(1)[0], Allow: true}))
		r.equal([]string{first.printed(), second.printed()}, []string{"", allowed})
	})
}

func TestEachOfSeveralAsksGetsItsOwnAnswer(t *testing.T) {
	write := func(content string) string {
		return fmt.Sprintf(`"tool_name":"Write","tool_input":{"file_path":"a","content":%q},`, content)
	}
	bubble(t, claude.New, func(r *rig) {
		r.pidFile(`{"status":"waiting"}`)
		one, two, child := r.request(write("one")), r.request(write("two")), r.request(`"agent_id":"x",`+write("one"))
		asks := r.asks(3)
		r.equal(asks[2].Subagent, "x")
		must(r.t, r.answer(session.Answer{Ask: asks[2], Allow: true}))
		r.fire("PostToolUse", write("one"))
		r.equal([]string{one.printed(), two.printed(), child.printed()}, []string{"", stillWaiting, allowed})
		r.equal(r.asks(1)[0], asks[1])
	})
}

func TestASubagentsPromptIsNotHeldBack(t *testing.T) {
	bubble(t, claude.New, func(r *rig) {
		r.pidFile(`{"status":"busy"}`)
		r.equal(r.request(`"agent_id":"x",`+bash("ls")).printed(), "")
	})
}

func TestQuestionsAreAnsweredInTheCallsInput(t *testing.T) {
	const questions = `[{"question":"Which?","multiSelect":true,"options":[{"label":"A"},{"label":"B"}]},{"question":"Why?"}]`
	bubble(t, claude.New, func(r *rig) {
		h := r.request(`"tool_name":"AskUserQuestion","tool_input":{"questions":` + questions + `},`)
		ask := r.asks(1)[0]
		r.equal(ask.Questions, []session.Query{{Text: "Which?", Multiple: true, Options: []session.QueryOption{{Label: "A"}, {Label: "B"}}}, {Text: "Why?"}})
		must(r.t, r.answer(session.Answer{Ask: ask, Allow: true, Picks: [][]string{{"A", "B"}, {"my words"}}}))
		r.equal(gjson.Get(h.printed(), "hookSpecificOutput.decision.updatedInput").Raw,
			`{"answers":{"Which?":"A, B","Why?":"my words"},"questions":`+questions+`}`)
	})
}

func TestALongDetailIsWholeOrNotOffered(t *testing.T) {
	bubble(t, claude.New, func(r *rig) {
		command := strings.Repeat("x", session.MaxAskDetail)
		r.request(bash(command))
		r.equal(r.asks(1)[0].Detail == command, true)
		file, err := os.Stat(filepath.Join(r.feed.Dir, fmt.Sprint(r.Process.PID, ".json")))
		must(r.t, err)
		r.equal(file.Size() < session.MaxAskDetail/16, true)
		r.equal(r.request(bash("y"+command)).printed(), "")
	})
}

func TestWhereAHookWaits(t *testing.T) {
	optIn := func(args ...string) func(*rig) {
		return func(r *rig) { r.MayHide, r.Caller.Args = true, args }
	}
	for name, c := range map[string]struct {
		describe func(agent.Env) agent.Agent
		prepare  func(*rig)
		want     string
	}{
		"claude":           {claude.New, func(*rig) {}, stillWaiting},
		"claude -p":        {claude.New, optIn("claude", "-p"), ""},
		"claude's SDK":     {claude.New, func(r *rig) { r.setenv(map[string]string{"CLAUDE_CODE_ENTRYPOINT": "sdk-ts"}) }, ""},
		"hosted":           {claude.New, func(r *rig) { r.setenv(map[string]string{"CLAUDE_CODE_ENTRYPOINT": "cli", "WHOWAITS_HOSTED": "1"}) }, ""},
		"codex":            {codex.New, func(*rig) {}, ""},
		"codex, opted in":  {codex.New, optIn("codex"), stillWaiting},
		"codex exec":       {codex.New, optIn("codex", "exec"), ""},
		"codex's daemon":   {codex.New, optIn("codex", "app-server"), ""},
		"no daemon":        {codex.New, func(r *rig) { r.MayHide, r.Watched = true, func() bool { return false } }, ""},
		"qwen":             {qwen.New, func(r *rig) { r.pidFile(`{"kind":"tui"}`) }, ""},
		"qwen, opted in":   {qwen.New, func(r *rig) { r.MayHide = true; r.pidFile(`{"kind":"tui"}`) }, stillWaiting},
		"qwen, not in tui": {qwen.New, func(r *rig) { r.MayHide = true; r.pidFile(`{"kind":"headless"}`) }, ""},
		"gemini":           {gemini.New, optIn(), ""},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, c.describe, func(r *rig) {
				c.prepare(r)
				r.equal(r.request(bash("ls")).printed(), c.want)
			})
		})
	}
}

func TestAHiddenPromptComesBackWhenTheDaemonStaysAway(t *testing.T) {
	bubble(t, codex.New, func(r *rig) {
		var down atomic.Bool
		r.MayHide, r.Watched = true, func() bool { return !down.Load() }
		h := r.request(bash("ls"))
		down.Store(true)
		r.equal(h.printed(), stillWaiting)
		time.Sleep(time.Minute)
		r.equal(h.printed(), "")
	})
}

func TestAPluginsAnswerCountsOnlyIfOpenCodeTookIt(t *testing.T) {
	bubble(t, opencode.New, func(r *rig) {
		in, plugin := io.Pipe()
		replies, out := io.Pipe()
		go r.Serve(r.t.Context(), in, out)
		send := func(format string, args ...any) {
			_, err := fmt.Fprintf(plugin, format+"\n", args...)
			must(r.t, err)
			synctest.Wait()
		}
		for _, id := range []string{"p0", "p1"} {
			send(`{"type":"permission.asked","call":{"args":{"command":"ls","workdir":"/etc"}},`+
				`"properties":{"id":%q,"sessionID":"s","permission":"bash","always":["ls *"]}}`, id)
		}
		for i, ask := range r.asks(2) {
			r.equal(ask.Detail, "Folder: /etc\n\nls")
			always := ask.Choices[slices.IndexFunc(ask.Choices, func(c session.Choice) bool { return c.Lasting })]
			result := make(chan error)
			go func() { result <- r.answer(session.Answer{Ask: ask, Allow: true, Choice: always}) }()
			line, err := bufio.NewReader(replies).ReadString('\n')
			must(r.t, err)
			r.equal(gjson.Get(line, "reply").Raw, fmt.Sprintf(`{"request":"p%d","url":"/permission/p%[1]d/reply","body":{"reply":"always"}}`, i))
			send(`{"type":"permission.replied","properties":{"sessionID":"s","requestID":"p%d"}}`, i)
			time.Sleep(time.Second) // OpenCode announces an answer before it acknowledges it
			send(`{"receipt":%q,"ok":%t}`, gjson.Get(line, "ask").Str, i == 0)
			r.equal(fmt.Sprint(<-result), fmt.Sprint([]error{nil, session.ErrStaleAsk}[i]))
		}
		must(r.t, plugin.Close())
	})
}
