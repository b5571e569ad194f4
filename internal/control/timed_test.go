//go:build unix

package control

import (
	"testing"
	"testing/synctest"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

// continueIn queues a reply that is to go after a while, and returns its id.
func (o *outlived) continueIn(wait time.Duration) string {
	o.t.Helper()
	act, err := o.Reply(o.t.Context(), phone, o.id, ReplyRequest{Text: "continue", NotBefore: session.Now().Add(wait)})
	must(o.t, err)
	return act.Queued
}

// pass moves the wall clock and no timer, as a laptop's sleep does, and then lets two minutes run.
func (o *outlived) pass(d time.Duration) {
	synctest.Wait()
	session.ShiftClock(d)
	o.t.Cleanup(func() { session.ShiftClock(-d) })
	time.Sleep(2 * time.Minute)
	synctest.Wait()
}

func TestATimedReply(t *testing.T) {
	const wentOn, ended = "The session has gone on since this was queued.", "The session ended before this was sent."
	exit := func(o *outlived) { o.report(func(s *session.Observation) { s.Status = "" }) }
	for _, test := range []struct {
		name           string
		meanwhile      func(o *outlived, id string)
		given, problem string
	}{
		{"goes at its time", func(*outlived, string) {}, "continue", ""},
		{"outlasts a restart", func(o *outlived, _ string) { o.restart() }, "continue", ""},
		{"can be removed", func(o *outlived, id string) {
			_, err := o.RemoveQueued(o.t.Context(), phone, o.id, id)
			must(o.t, err)
		}, "", ""},
		{"holds up no other reply, and gives way to it", func(o *outlived, _ string) {
			_, err := o.offer("other")
			must(o.t, err)
			o.finish(session.Completed)
		}, "other", wentOn},
		{"gives way to a prompt at the terminal", func(o *outlived, _ string) { o.report(begin); o.finish(session.RateLimited) }, "", wentOn},
		{"gives way to a turn that only the transcript shows", func(o *outlived, _ string) {
			o.restart()
			record := session.Record{Turn: session.Turn{Started: tick(), Ended: tick(), Outcome: session.Completed}}
			record.ID = o.id
			o.Hub.Stored([]session.Record{record}, false)
		}, "", wentOn},
		{"is held when the agent exits", func(o *outlived, _ string) { exit(o) }, "", ended},
		{"is held if the agent exited unwatched", func(o *outlived, _ string) { o.end(); exit(o); o.restart() }, "", ended},
		{"is held after a day", func(o *outlived, _ string) { o.pass(26 * time.Hour) }, "", "Its time passed more than a day before it could be sent."},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				o := inTerminal(t)
				o.report(begin)
				o.finish(session.RateLimited)
				id := o.continueIn(time.Hour)
				o.pass(50 * time.Minute)
				o.sees("", "continue")
				test.meanwhile(o, id)
				o.pass(10 * time.Minute)
				if test.problem == "" {
					o.sees(test.given, "")
					return
				}
				o.sees(test.given, "continue!")
				agenttest.Equal(t, "why", o.prompts()[0].Problem, test.problem)
			})
		})
	}
}

func TestATimedReplyWaitsOutOnlyALimitOfTheRunningTurn(t *testing.T) {
	for outcome, want := range map[session.Outcome][2]string{session.RateLimited: {"continue", "next!"}, session.Failed: {"", "next! continue!"}} {
		synctest.Test(t, func(t *testing.T) {
			o := inTerminal(t)
			o.report(begin)
			o.queued("next")
			o.continueIn(time.Hour)
			o.finish(outcome)
			o.pass(time.Hour)
			o.sees(want[0], want[1])
		})
	}
}
