//go:build unix

package daemon

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/install/doctor"
	"whowaits/internal/server/wire"
)

const chosen = "[model.current,mode.current]"

func TestHostedModelAndMode(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"-config-options=true", "-config-options=false"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			r := newHostRig(t, protocol)
			start := func(model, mode string) answer {
				return r.do("POST", "/api/agents", agenttest.Line(object{"directory": r.dir, "place": "hosted", "model": model, "mode": mode}))
			}
			wrong := start("other", "reckless")
			equal(t, "a wrong mode", wrong.refusal(), "400 unknown_mode")
			equal(t, "it lists the right ones", strings.Contains(wrong.Body, "default, plan"), true)
			equal(t, "a wrong model", start("gpt", "").refusal(), "400 unknown_model")
			equal(t, "sessions that are left", len(r.live().Sessions)+len(r.api().Sessions().Sessions), 0)

			s := &talk{hostRig: r, id: start("Other", "plan").field("id")}
			route := "/api/agents/" + s.id + "/settings"
			equal(t, "on offer", r.do("GET", route, "").field("[model.options.#.id,mode.options.#.name]"), `[["script","other"],["Default","Plan"]]`)
			equal(t, "the agent has them", strings.HasPrefix(s.turn("[settings]"), "model=other mode=plan "), true)

			equal(t, "half wrong", r.do("PATCH", route, `{"model":"script","mode":"x"}`).refusal(), "400 unknown_mode")
			equal(t, "read-only", r.do("PATCH", route, `{"model":"script"}`, "Authorization", r.pair("read_only")).Status, 403)
			equal(t, "unchanged", r.do("GET", route, "").field(chosen), `["other","plan"]`)

			s.say("[plan]")
			ask := r.await(s.id, "blocked").Ask
			equal(t, "during a turn", r.do("PATCH", route, `{"model":"script"}`).field(chosen), `["script","plan"]`)
			r.succeed(200, "/api/agents/"+s.id+"/answer", fmt.Sprintf(`{"ask_id":%q,"decision":"allow"}`, ask.ID))
			r.await(s.id, "done")
			equal(t, "the agent has left plan mode", r.do("GET", route, "").field(chosen), `["script","default"]`)
			r.eventually("the change is on record", func() bool {
				return r.do("GET", "/api/agents/"+s.id+"/answers?all=true", "").field(`answers.#(decision=="settings")#.text`) == `["model script"]`
			})

			r.claudeSays("by-hand", "idle", time.Now())
			r.await("by-hand", "idle")
			equal(t, "in a terminal", r.do("GET", "/api/agents/by-hand/settings", "").refusal(), "409 not_hosted")
		})
	}
}

func TestAHostedPlanIsSentBackWithFeedback(t *testing.T) {
	t.Parallel()
	r := newHostRig(t)
	s := r.thread()
	s.say("[plan]")
	ask := r.await(s.id, "blocked").Ask
	equal(t, "the plan", r.do("GET", "/api/agents/"+s.id+"/asks", "").field("asks.0.action.[kind,plan]"), `["plan","# Round at the end\n"]`)
	s.say("later")
	r.succeed(200, "/api/agents/"+s.id+"/answer", fmt.Sprintf(`{"ask_id":%q,"decision":"deny","message":"Round first"}`, ask.ID))
	r.eventually("the feedback goes before what waited", func() bool {
		return slices.Equal(r.said(s.id, "prompt"), []string{"[plan]", "Round first", "later"})
	})
}

// said returns the texts of a session's messages of one kind, each with the session that it links to.
func (r *rig) said(id, kind string) (texts []string) {
	a := r.do("GET", "/api/agents/"+id+"/messages", "")
	if a.Status != 200 {
		return nil
	}
	for _, m := range decode[wire.MessagePage](r.T, a).Messages {
		if m.Kind == kind {
			texts = append(texts, strings.TrimSpace(m.Text+" "+m.Link.Target()))
		}
	}
	return texts
}

func TestAHostedSessionIsContinuedAndConfiguredFromAnotherMachine(t *testing.T) {
	t.Parallel()
	_, url := pgtest.ForTest(t)
	server, laptop := newHostRig(t, "MACHINE=server", "DB="+url), newMember(t, "laptop", url)
	laptop.start().awaitMachine("server", true)
	s, phone := server.thread(), laptop.pair("operator")
	s.turn("hello")
	s.close()
	route := "/api/agents/" + s.id
	equal(t, "read-only", laptop.do("POST", route+"/continue", "", "Authorization", laptop.pair("read_only")).Status, 403)
	equal(t, "continue", laptop.do("POST", route+"/continue", "", "Authorization", phone).refusal(), "200 ")
	laptop.eventually("it is live there", func() bool {
		return slices.ContainsFunc(laptop.live().Sessions, func(l wire.Live) bool { return l.ID == s.id && l.Connected && l.Machine == "server" })
	})
	equal(t, "a wrong mode", laptop.do("PATCH", route+"/settings", `{"mode":"x"}`, "Authorization", phone).refusal(), "400 unknown_mode")
	equal(t, "a mode", laptop.do("PATCH", route+"/settings", `{"mode":"plan"}`, "Authorization", phone).field(chosen), `["script","plan"]`)
	laptop.eventually("both are on record with their device", func() bool {
		return laptop.do("GET", route+"/answers?all=true", "").field(fmt.Sprintf(`answers.#(device_id==%q)#.decision`, laptop.me(phone).ID)) == `["settings","start"]`
	})
}

func TestASessionInOurWorktreeIsContinuedAfterARestart(t *testing.T) {
	t.Parallel()
	r := newHostRig(t)
	for _, args := range [][]string{{"init", "-q"}, {"-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-q", "--allow-empty", "-m", "Start"}} {
		git := exec.CommandContext(t.Context(), "git", args...)
		git.Dir, git.Env = r.dir, []string{"HOME=" + r.Dir}
		must(t, git.Run())
	}
	started := r.succeed(200, "/api/agents", agenttest.Line(object{"directory": r.dir, "worktree": "vat", "prompt": "hello"}))
	id := started.field("id")
	r.await(id, "done")
	r.stop()
	r.start()
	r.succeed(200, "/api/agents/"+id+"/continue", "")
	row := r.row(id)
	equal(t, "where it runs", []any{row.Source, row.Connected, row.Directory}, []any{"host", true, started.field("directory")})
}

func TestContinueLeavesASessionToAProcessThatMayHoldIt(t *testing.T) {
	t.Parallel()
	r := newHostRig(t)
	program := r.Path("bin/gemini")
	must(t, os.MkdirAll(filepath.Dir(program), 0o700))
	terminal := exec.CommandContext(t.Context(), "/bin/sh", "-c", "read line")
	terminal.Args[0], terminal.Dir = program, r.dir
	input, err := terminal.StdinPipe()
	must(t, err)
	must(t, terminal.Start())

	now, old := &agenttest.Gemini{ID: "11111111-now"}, &agenttest.Gemini{ID: "22222222-old", Clock: agenttest.LongAgo()}
	for _, g := range []*agenttest.Gemini{now, old} {
		r.Write(filepath.Join(filepath.Dir(filepath.Dir(g.File())), ".project_root"), r.dir)
		r.Write(g.File(), g.Header(), g.Turn("hello"))
		r.eventually("it is stored", func() bool { return r.do("GET", "/api/agents/"+g.ID, "").field("directory") == r.dir })
	}
	refused := r.do("POST", "/api/agents/"+now.ID+"/continue", "")
	equal(t, "while it runs", refused.refusal(), "409 session_held_elsewhere")
	equal(t, "the reason names the process", strings.Contains(refused.Body, fmt.Sprint("process ", terminal.Process.Pid)), true)
	// Gemini CLI itself is not here, so a request that passes the check ends at that.
	equal(t, "one that ended before it began", r.do("POST", "/api/agents/"+old.ID+"/continue", "").refusal(), "400 agent_not_installed")
	must(t, input.Close())
	_ = terminal.Wait() // read fails at the end of its input
	equal(t, "once it has quit", r.do("POST", "/api/agents/"+now.ID+"/continue", "").refusal(), "400 agent_not_installed")
}

func TestSourcesTellOfAnAgentThatCannotBeHosted(t *testing.T) {
	t.Parallel()
	expect := func(r *hostRig, state doctor.State, words string) {
		t.Helper()
		sources := get[doctor.Report](r.rig, "/api/sources").Sources
		check := sources[slices.IndexFunc(sources, func(s doctor.Source) bool { return s.Name == "custom" })].Checks[0]
		if check.State != state || !strings.Contains(check.Detail+check.Fix, words) {
			t.Errorf("want %s with %q, got %+v", state, words, check)
		}
	}
	for flag, words := range map[string]string{"-fail=initialize": "told to fail at initialize", "-signed-out": "sign in to it"} {
		r := newHostRig(t, flag)
		expect(r, doctor.Unchecked, "its first session will show")
		r.succeed(502, "/session", "{}")
		expect(r, doctor.Broken, words)
	}
	r := newHostRig(t)
	s := r.thread()
	expect(r, doctor.OK, "its first turn will show")
	s.turn("[signedout]")
	r.thread()
	expect(r, doctor.Broken, "it was signed out")
	s.turn("hello")
	expect(r, doctor.OK, "completed a turn")
}

func TestOurOwnRestartIsNotBlamedOnTheUser(t *testing.T) {
	t.Parallel()
	const ours = "Interrupted because whowaits was stopped or restarted"
	r := newHostRig(t, "-session-id=s")
	s, c := r.thread(), &agenttest.Claude{ID: "s"}
	c.At = time.Now().Add(-time.Hour)
	r.Write(c.File(), c.User("first"), c.User("[Request interrupted by user]"), c.User("[hang]"))
	r.eventually("the transcript is stored", func() bool { return len(r.said("s", "prompt")) == 2 })
	s.say("[hang]")
	r.await("s", "working")
	r.stop()
	c.At = time.Time{}
	r.Append(c.File(), c.Reply("Half a"), c.User("[Request interrupted by user]"))
	r.start()
	r.eventually("the end is stored", func() bool { return len(r.said("s", "reply")) == 1 })
	equal(t, "after the restart", r.said("s", "notice"), []string{"Interrupted by the user", ours})

	r.Append(c.File(), c.User("next"), c.User("[Request interrupted by user]"), c.Turn("last"))
	r.eventually("more is stored", func() bool { return len(r.said("s", "reply")) == 2 })
	equal(t, "the user's own are kept", r.said("s", "notice"), []string{"Interrupted by the user", ours, "Interrupted by the user"})
}

func TestACrashJustAfterATurnInterruptsNothing(t *testing.T) {
	t.Parallel()
	r := newHostRig(t, "-session-id=s")
	r.thread().say("hello")
	r.await("s", "done")
	r.stop()
	r.Write(".local/share/whowaits/watched", fmt.Sprintf("%016d\n", time.Now().UnixMilli()), `{"open":[{"id":"s","status":"working","feeds":["hosted sessions"]}]}`)
	r.start().stop() // which stores all that the host had to say
	r.start()
	equal(t, "the notices", len(r.said("s", "notice")), 0)
}

func TestOurOwnCrashIsNotBlamedOnTheUser(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), &agenttest.Claude{ID: "s", Clock: agenttest.LongAgo()}
	r.Write(c.File(), c.User("[hang]"), c.User("[Request interrupted by user]"))
	r.start().stop()
	r.Write(".local/share/whowaits/watched", fmt.Sprintf("%016d\n", c.At.UnixMilli()), `{"open":[{"id":"s","status":"working","feeds":["hosted sessions"]}]}`)
	r.start().eventually("the notice is ours", func() bool {
		return slices.Equal(r.said("s", "notice"), []string{"Interrupted because whowaits ended unexpectedly"})
	})
}

func TestAClearInATerminalLinksItsTwoSessions(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	take := func(id string, began time.Time, lines func(*agenttest.Claude) string) *agenttest.Claude {
		r.claudeSays("process", "idle", time.Now(), "sessionId", id)
		r.await(id, "idle")
		c := &agenttest.Claude{ID: id, Clock: agenttest.Clock{At: began}}
		if lines != nil {
			r.Write(c.File(), lines(c))
			r.eventually(id+" is stored", func() bool { return len(r.said(id, "reply")) == 1 })
		}
		return c
	}
	cleared := func(c *agenttest.Claude) string { return c.User("<command-name>/clear</command-name>") + c.Turn("on") }
	take("left", time.Now().Add(-time.Hour), func(c *agenttest.Claude) string { return c.Turn("hello") })
	take("first", time.Now().Add(-time.Hour), cleared)
	take("empty", time.Now(), nil)
	second := take("second", time.Time{}, cleared)
	const back = "This session began when an earlier one was cleared session first"
	r.eventually("the second leads back", func() bool { return slices.Contains(r.said("second", "notice"), back) })
	r.Append(second.File(), second.Turn("more"))
	r.eventually("more is stored", func() bool { return len(r.said("second", "reply")) == 2 })
	equal(t, "once its transcript has grown", r.said("second", "notice"), []string{back, "/clear"})
	equal(t, "the first leads on, and not back", r.said("first", "notice"), []string{"/clear", "The conversation was cleared, and goes on in a new session session second"})
	equal(t, "a /resume is no /clear", r.said("left", "notice"), []string(nil))
}
