//go:build unix

package control

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"whowaits/internal/session"
)

// justStarted returns a session of no known status, whose first prompt is "first", and the switch that makes it ready.
func justStarted(t *testing.T) (*outlived, *atomic.Bool) {
	t.Helper()
	o, ready := inTerminal(t), new(atomic.Bool)
	o.ready = func(context.Context, string) bool { return ready.Load() }
	o.state.Status = session.Unknown
	o.restart()
	o.queue.Begin(stamped(session.QueuedPrompt{SessionID: o.id, Text: "first"}, phone), session.Terminal{}, false)
	return o, ready
}

func TestAFirstPromptWaitsForItsAgentAndGoesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o, ready := justStarted(t)
		if _, err := o.Reply(t.Context(), phone, o.id, ReplyRequest{Text: "ahead"}); err == nil {
			t.Error("a reply went ahead of it")
		}
		o.queued("second")
		time.Sleep(10 * time.Minute)
		o.sees("", "first second")
		ready.Store(true)
		o.sees("first", "second")
		o.finish(session.Completed)
		time.Sleep(time.Minute) // a look at the queue must not be what sends it
		o.prepare(false, func() error { t.Error("it waited for a look"); return nil })
		o.sees("first second", "")
	})
}

func TestAFirstPromptNeedsNoDatabase(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o, ready := justStarted(t)
		o.disk.cut.Store(true)
		ready.Store(true)
		time.Sleep(time.Minute)
		o.disk.cut.Store(false)
		o.prepare(false, func() error { t.Error("it waited for the database"); return nil })
		o.sees("first", "")
	})
}

func TestAFirstPromptThatCannotGoIsKept(t *testing.T) {
	for name, mishap := range map[string]func(*outlived){
		"a restart":    (*outlived).restart,
		"an exit":      func(o *outlived) { o.report(func(s *session.Observation) { s.Status = "" }) },
		"a revocation": func(o *outlived) { o.Active = func(string) bool { return false } },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				o, ready := justStarted(t)
				o.sees("", "first")
				mishap(o)
				ready.Store(true)
				time.Sleep(time.Minute)
				o.sees("", "first!")
			})
		})
	}
}
