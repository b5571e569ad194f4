package hook_test

import (
	"errors"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/claude"
	"whowaits/internal/session"
)

const firstTurn = `"prompt_id":"1",`

// afterStop runs a test once a turn with no open ask has been stopped.
func afterStop(t *testing.T, test func(r *rig, stopped session.Observation)) {
	t.Helper()
	bubble(t, claude.New, func(r *rig) {
		r.start("UserPromptSubmit", firstTurn)
		running := r.says()
		r.equal(errors.Is(r.feed.Stop(r.t.Context(), running), session.ErrStopPending), true)
		test(r, running)
	})
}

func TestAStopFollowsTheRunningCall(t *testing.T) {
	afterStop(t, func(r *rig, _ session.Observation) {
		r.equal(r.start("PostToolUse", firstTurn+`"agent_id":"a",`).printed(), "")
		r.equal(r.start("PostToolUseFailure", firstTurn).printed(), "")
		for _, name := range []string{"PostToolUse", "PostToolBatch"} {
			r.equal(gjson.Get(r.start(name, firstTurn).printed(), "continue").Raw, "false")
		}
		// A parallel call may still come to ask.
		r.equal(gjson.Get(r.start(agent.AskEvent, firstTurn+bash("ls")).printed(), "hookSpecificOutput.decision.interrupt").Raw, "true")
		r.equal([]any{r.says().Outcome, r.says().TakesStops}, []any{session.Cancelled, false})
	})
}

func TestAStopNeverEndsALaterTurn(t *testing.T) {
	for _, between := range []string{"Stop", "StopFailure", "UserPromptSubmit", "SessionStart"} {
		afterStop(t, func(r *rig, _ session.Observation) {
			r.start(between, firstTurn)
			r.equal(r.start("PostToolUse", firstTurn).printed(), "")
		})
	}
	// No event tells of Esc, and none need tell of the next turn.
	afterStop(t, func(r *rig, _ session.Observation) { r.equal(r.start("PostToolUse", `"prompt_id":"2",`).printed(), "") })
	afterStop(t, func(r *rig, stopped session.Observation) {
		time.Sleep(time.Second)
		r.start("UserPromptSubmit", `"prompt_id":"2",`)
		r.expectRefusal(r.feed.Stop(r.t.Context(), stopped))
	})
}

func TestAStopAtAnAskIsImmediate(t *testing.T) {
	bubble(t, claude.New, func(r *rig) {
		h := r.request(bash("make ship"))
		must(r.t, r.feed.Stop(r.t.Context(), r.says()))
		r.equal(gjson.Get(h.printed(), "hookSpecificOutput.decision.[behavior,interrupt]").Raw, `["deny",true]`)
		r.equal(r.says().Outcome, session.Cancelled)
	})
}

func TestAPaneIsTheQuickerWayToStop(t *testing.T) {
	for _, variable := range []string{"TMUX_PANE", "HERDR_PANE_ID", "WHOWAITS_HOSTED"} {
		bubble(t, claude.New, func(r *rig) {
			r.setenv(map[string]string{variable: "1"})
			r.start("UserPromptSubmit", "")
			r.equal(r.says().TakesStops, false)
		})
	}
}
