package live

import (
	"fmt"
	"testing"
	"time"

	"whowaits/internal/session"
)

// runs has the session run a command, a second from now.
func (r *rig) runs(command string, fails bool) {
	r.pass(time.Second)
	call := bash(fmt.Sprint(session.Now()), command)
	call.Input, call.Action = call.CallID, &session.Action{Kind: session.ActionCommand, Command: command}
	r.transcript(call, session.Message{Kind: session.Result, CallID: call.CallID, Failed: fails})
}

func (r *rig) wantHint(want string) {
	r.t.Helper()
	if row := r.row(); row.Hint != want || row.Status != session.Working {
		r.t.Errorf("the row is %s with the hint %q, want working with %q", row.Status, row.Hint, want)
	}
}

func TestACallThatKeepsFailingGivesAHint(t *testing.T) {
	inRig(t, func(r *rig) {
		r.begin()
		for i := range 4 {
			r.runs("npm test", true)
			r.runs(fmt.Sprint("cat ", i), true)
			r.runs("ls", false)
		}
		r.wantHint("")
		r.runs("npm test", true)
		r.wantHint("Bash: npm test failed 5 times in a row")
		r.runs("npm test", true)
		r.wantHint("Bash: npm test failed 6 times in a row")
		r.runs("npm test", false)
		r.runs("npm test", true)
		r.wantHint("")
	})
}

func TestAHintOfFailuresEndsWhenTheAgentMovesOn(t *testing.T) {
	for name, moveOn := range map[string]func(*rig){
		"to other calls": func(r *rig) {
			for range 12 {
				r.runs("ls", false)
			}
		},
		"to another turn": func(r *rig) {
			r.finish(session.Completed)
			r.after(time.Second, session.Working)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				r.begin()
				for range 5 {
					r.runs("make", true)
				}
				r.wantHint("Bash: make failed 5 times in a row")
				moveOn(r)
				r.wantHint("")
			})
		})
	}
}

func TestLongSilenceGivesAHint(t *testing.T) {
	inRig(t, func(r *rig) {
		r.begin()
		r.pass(14 * time.Minute)
		r.runs("ls", false)
		r.pass(14 * time.Minute)
		r.write("sub", session.Details{ParentID: "s"}, prompt)
		r.pass(14 * time.Minute)
		r.wantHint("")
		r.pass(time.Minute)
		r.wantHint("Nothing recorded for over 15 minutes")
		r.runs("ls", false)
		r.wantHint("")

		r.after(time.Second, session.Blocked)
		r.after(time.Hour, session.Working)
		r.wantHint("")
	})
}

func TestATurnWithNoTranscriptIsNotCalledSilent(t *testing.T) {
	inRig(t, func(r *rig) {
		r.after(time.Second, session.Working)
		r.pass(time.Hour)
		r.wantHint("")
	})
}
