package herdr

import (
	"fmt"
	"testing"

	"whowaits/internal/session"
	"whowaits/internal/source/herdr/herdrtest"
)

func TestEachOfQuickChangesIsReported(t *testing.T) {
	r := newRig(t)
	h, _ := r.watching("idle")
	h.Set("w1:p1", "working", "blocked", "working", "idle", "working", "unknown")
	r.expect("update w1:p1=working", "update w1:p1=blocked", "update w1:p1=working", "update w1:p1=idle+unseen",
		"update w1:p1=working", "update w1:p1=unknown")
}

func TestATurnEndsInDoneOrIdle(t *testing.T) {
	r := newRig(t)
	h, _ := r.watching("idle")
	h.Set("w1:p1", "working")
	working := r.expect("update w1:p1=working")[0]
	equal(t, "running", []bool{working.Started != 0, working.Started == working.At, working.Ended == 0}, []bool{true, true, true})
	h.Set("w1:p1", "blocked", "working", "idle")
	done := r.expect("update w1:p1=blocked", "update w1:p1=working", "update w1:p1=idle+unseen")[0]
	equal(t, "turn", []any{done.Started, done.Ended, done.Outcome}, []any{working.Started, done.At, session.Outcome("")})

	h.Focus("w1:p1")
	equal(t, "its end once seen", r.expect("update w1:p1=idle")[0].Ended, done.Ended)
	h.Set("w1:p1", "blocked", "idle")
	equal(t, "its end after a dialog", r.expect("update w1:p1=blocked", "update w1:p1=idle")[0].Ended, done.Ended)
	h.Set("w1:p1", "working", "idle")
	watched := r.expect("update w1:p1=working", "update w1:p1=idle")[0]
	equal(t, "the end of a turn in the active tab", watched.Ended, watched.At)
}

func TestATurnFoundRunningHasNoStart(t *testing.T) {
	r := newRig(t)
	h, found := r.watching("working")
	h.Set("w1:p1", "idle")
	done := r.expect("update w1:p1=idle+unseen")[0]
	equal(t, "dates", []session.Time{found.At, found.Started, done.Started, done.Ended}, []session.Time{0, 0, 0, done.At})
}

func TestEveryKindOfEnding(t *testing.T) {
	for name, end := range map[string]func(*herdrtest.Server){
		"pane":      func(h *herdrtest.Server) { h.ClosePane("w1:p1") },
		"shell":     func(h *herdrtest.Server) { h.Exit("w1:p1") },
		"tab":       func(h *herdrtest.Server) { h.CloseTab("w1:t1") },
		"workspace": func(h *herdrtest.Server) { h.CloseWorkspace("w1") },
		"release":   func(h *herdrtest.Server) { h.Release("w1:p1") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			h, _ := r.watching("blocked")
			end(h)
			r.expect("update")
			eventually(t, "only the global stream is open", func() bool { return h.Streams() == 1 })
		})
	}
}

func TestANewAgentIsFollowedBesideTheOthers(t *testing.T) {
	for _, noReplay := range []bool{false, true} {
		t.Run(fmt.Sprint("no replay ", noReplay), func(t *testing.T) {
			r := newRig(t)
			h := r.herdrWith("default", "idle", herdrtest.Options{NoReplay: noReplay})
			r.run()
			r.expect("rebuild w1:p1=idle")
			h.Open("w1:t1", "w1:pB")
			h.Launch("w1:pB", "codex", "idle")
			r.expect("update w1:p1=idle w1:pB=idle")
			h.Set("w1:pB", "blocked")
			r.expect("update w1:p1=idle w1:pB=blocked")
			h.Set("w1:p1", "working")
			r.expect("update w1:p1=working w1:pB=blocked")
			eventually(t, "the replaced stream is closed", func() bool { return h.Streams() == 2 })
		})
	}
}

func TestReplayedEventsAreNotBelieved(t *testing.T) {
	r := newRig(t)
	h := r.herdr("default", "idle")
	h.Release("w1:p1")
	h.CloseWorkspace("w1")
	h.Open("w1:t1", "w1:p1")
	h.Launch("w1:p1", "claude", "working")
	r.run()
	r.expect("rebuild w1:p1=working")
	awaitCalls(t, h, "session.snapshot", 2)
	h.Set("w1:p1", "blocked")
	r.expect("update w1:p1=blocked")
}

func TestAMovedPaneKeepsItsSession(t *testing.T) {
	r := newRig(t)
	h, before := r.watching("working")
	h.Move("w1:p1", "w2:t1", "w2:p1")
	moved := r.expect("update w2:p1=working")[0]
	equal(t, "moved", []string{moved.SessionID, moved.Holder, moved.Workspace}, []string{before.SessionID, before.Holder, "w2"})
	h.Set("w2:p1", "blocked")
	r.expect("update w2:p1=blocked")

	// After a restart, the id that it left can be issued again.
	h.Restart()
	r.expect("rebuild w2:p1=blocked")
	h.Open("w1:t1", "w1:p1")
	h.Launch("w1:p1", "claude", "idle")
	both := r.expect("update w2:p1=blocked w1:p1=idle")
	equal(t, "has its old id", []bool{both[0].SessionID == before.SessionID, both[1].SessionID == before.SessionID}, []bool{true, false})
}

func TestATurnAfterClearIsTheNewSessions(t *testing.T) {
	r := newRig(t)
	h := r.herdr("default", "idle")
	h.Link("w1:p1", "claude", "id", "old")
	r.run()
	r.expect("rebuild w1:p1=idle")
	h.Set("w1:p1", "working", "idle")
	r.expect("update w1:p1=working", "update w1:p1=idle+unseen")

	h.Link("w1:p1", "claude", "id", "new")
	h.Set("w1:p1", "working", "blocked")
	cleared := r.expect("update w1:p1=idle")[0]
	equal(t, "cleared", []any{cleared.SessionID, cleared.Ended}, []any{"new", session.Time(0)})
	equal(t, "session", r.expect("update w1:p1=working", "update w1:p1=blocked")[0].SessionID, "new")
}

func TestASlowReadUndoesNoEvent(t *testing.T) {
	r := newRig(t)
	h, _ := r.watching("working")
	resume := h.Hang()
	h.Retitle("w1:p1", "Read me")
	h.Set("w1:p1", "blocked", "working", "idle")
	awaitCalls(t, h, "session.snapshot", 2)
	resume()

	var statuses []string
	eventually(t, "the turn has ended, under its title", func() bool {
		statuses = nil
		var last session.Observation
		for _, one := range r.waiting("Herdr sockets: default") {
			if one.all[0].Status != last.Status && (last.Status != "" || one.all[0].Status != session.Working) {
				statuses = append(statuses, one.String())
			}
			last = one.all[0]
		}
		return last.Unseen && last.Title == "Read me"
	})
	equal(t, "changes", statuses, []string{"update w1:p1=blocked", "update w1:p1=working", "update w1:p1=idle+unseen"})
}
