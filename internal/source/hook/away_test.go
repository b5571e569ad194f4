package hook_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent/claude"
	"whowaits/internal/session"
	"whowaits/internal/source/hook"
)

// says returns what the feed shows of the only session.
func (r *rig) says() session.Observation {
	r.changes()
	return r.last[0]
}

func (r *rig) setAway(length time.Duration) {
	must(r.t, hook.AwayMode{Data: r.Data}.Set(session.Away{Until: session.Now().Add(length)}))
}

func (r *rig) expectRefusal(err error) {
	r.t.Helper()
	if _, refused := errors.AsType[*session.Refusal](err); !refused {
		r.t.Fatalf("want a refusal, got %v", err)
	}
}

// whileAway runs a test in a turn of Claude Code, an hour before away mode ends.
func whileAway(t *testing.T, test func(*rig)) {
	t.Helper()
	bubble(t, claude.New, func(r *rig) {
		r.MayAwaitReply = true
		r.setAway(time.Hour)
		r.start("UserPromptSubmit", "")
		test(r)
	})
}

func TestRepliesGoOnAsLongAsClaudeTakesThem(t *testing.T) {
	whileAway(t, func(r *rig) {
		r.equal(r.says().TakesReplies, true) // for the queue
		r.expectRefusal(r.feed.Reply(r.t.Context(), r.says(), "too early"))
		reply := func() {
			h := r.start("Stop", `"last_assistant_message":"Shall I?",`)
			waiting := r.says()
			r.equal([]any{waiting.Status, waiting.LastWords, waiting.TakesReplies}, []any{session.Idle, "Shall I?", true})
			must(r.t, r.feed.Reply(r.t.Context(), waiting, "- yes\n$HOME"))
			r.equal(gjson.Get(h.printed(), "reason").Str, "The user replied through whowaits:\n- yes\n$HOME")
			r.equal(r.says().Status, session.Working)
			r.expectRefusal(r.feed.Reply(r.t.Context(), waiting, "again"))
		}
		reply()
		r.start("PostToolBatch", "") // Claude Code counts from here
		for range 8 {
			reply()
		}
		r.equal(r.start("Stop", "").printed(), "") // it would drop a ninth
		r.equal(r.says().TakesReplies, false)
	})
}

func TestAFinishedTurnLetsGo(t *testing.T) {
	transcript := func(r *rig) string { return filepath.Join(r.Data, "s.jsonl") }
	for name, end := range map[string]func(*rig, *run){
		"switched off": func(r *rig, _ *run) { must(r.t, hook.AwayMode{Data: r.Data}.Set(session.Away{})) },
		"time is up":   func(*rig, *run) { time.Sleep(time.Hour) },
		"Esc":          func(_ *rig, h *run) { h.terminate() },
		"no daemon":    func(r *rig, _ *run) { must(r.t, os.Remove(filepath.Join(r.Data, "daemon"))) },
		"a prompt is typed": func(r *rig, _ *run) {
			line := `{"type":"queue-operation","operation":"enqueue","timestamp":"2999-01-01T00:00:00Z"}` + "\n"
			must(r.t, os.WriteFile(transcript(r), []byte(line), 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			whileAway(t, func(r *rig) {
				daemon := filepath.Join(r.Data, "daemon")
				must(r.t, os.WriteFile(daemon, nil, 0o600))
				r.Watched = func() bool { _, err := os.Stat(daemon); return err == nil }
				h := r.start("Stop", fmt.Sprintf(`"transcript_path":%q,`, transcript(r)))
				r.equal(h.printed(), stillWaiting)
				want := r.says()
				end(r, h)
				r.equal(h.printed(), "")
				r.expectRefusal(r.feed.Reply(r.t.Context(), want, "too late"))
				want.TakesReplies, want.Route = false, ""
				r.equal(r.says(), want) // and no second end
			})
		})
	}
}

func TestAFinishedTurnDoesNotWait(t *testing.T) {
	inEnvironment := func(name string) func(*rig) {
		return func(r *rig) { r.setenv(map[string]string{"CLAUDE_CODE_ENTRYPOINT": "cli", name: "1"}) }
	}
	for name, tc := range map[string]struct {
		prepare func(*rig)
		fields  string
	}{
		"mode off":            {prepare: func(r *rig) { r.setAway(0) }},
		"a short timeout":     {prepare: func(r *rig) { r.MayAwaitReply = false }},
		"no daemon":           {prepare: func(r *rig) { r.Watched = func() bool { return false } }},
		"headless":            {prepare: func(r *rig) { r.Caller.Args = []string{"claude", "-p", "hi"} }},
		"tmux":                {prepare: inEnvironment("TMUX_PANE")},
		"Herdr":               {prepare: inEnvironment("HERDR_PANE_ID")},
		"hosted":              {prepare: inEnvironment("WHOWAITS_HOSTED")},
		"a subagent":          {fields: `"agent_id":"a",`},
		"a subagent works on": {fields: `"background_tasks":[{"id":"a","type":"subagent","status":"running"}],`},
		"a wake-up is due":    {fields: `"session_crons":[{"id":"c"}],`},
	} {
		t.Run(name, func(t *testing.T) {
			whileAway(t, func(r *rig) {
				if tc.prepare != nil {
					tc.prepare(r)
				}
				r.equal(r.start("Stop", tc.fields).printed(), "")
			})
		})
	}
}
