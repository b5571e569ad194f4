package hook_test

import (
	"sync"
	"testing"

	"whowaits/internal/agent/claude"
	"whowaits/internal/session"
	"whowaits/internal/source/hook"
)

func TestARemovedSessionLeavesNoTextAndCanBeAnswered(t *testing.T) {
	bubble(t, claude.New, func(r *rig) {
		must(r.t, hook.Remove(r.Data, "s"))
		r.startDaemon()
		h := r.request(bash("feed zebra"))
		must(r.t, hook.Remove(r.Data, "another"))
		r.equal(r.onDisk("zebra"), true)
		must(r.t, hook.Remove(r.Data, "another", "s"))
		r.equal(r.onDisk("zebra"), false)
		must(r.t, r.answer(session.Answer{Ask: r.asks(1)[0], Allow: true}))
		r.equal(h.printed(), allowed)
		r.fire("Stop", `"last_assistant_message":"The zebra ate",`)
		r.equal(r.onDisk("zebra"), false)
	})
}

func TestRemoveBesideHooksThatWrite(t *testing.T) {
	r := newRig(t, claude.New)
	r.fire("PermissionRequest", bash("feed zebra"))
	var hooks sync.WaitGroup
	hooks.Go(func() {
		for range 10 {
			r.fire("PermissionRequest", bash("feed zebra"))
			r.fire("Stop", `"last_assistant_message":"The zebra ate",`)
		}
	})
	must(t, hook.Remove(r.Data, "s"))
	hooks.Wait()
	r.restart()
	r.equal([]any{r.onDisk("zebra"), r.last[0].Status}, []any{false, session.Idle})
}
