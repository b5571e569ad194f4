//go:build e2e

package e2e

import (
	"math"
	"slices"
	"syscall"
	"testing"
	"time"

	"whowaits/internal/server/wire"
)

// Hooks that find no daemon must not disturb the agent, and what they would have said
// must not come back later with a made-up time.
func TestTurnEndsWhileWeAreDown(t *testing.T) {
	t.Parallel()
	v := visit{installed: install(t, qwen)}
	v.d = v.serve()
	v.term = launchWithHooks(v.installed)
	v.beginTurn("hook")
	v.d.stop(syscall.SIGTERM)
	stopped := time.Now()

	v.model.release()
	v.term.awaitNoText("esc to cancel")
	v.term.submit("Explain the checkout flow")
	v.term.awaitText("Mock reply to: Explain the checkout flow")
	v.term.awaitNoText("esc to cancel")
	v.term.awaitNoWordOfHooks()
	asked, restarted := v.term.acted, time.Now()

	v.d = v.serve()
	row := v.d.awaitStatus(v.id, "done completed")
	if since := epoch(row.Since); row.Since != 0 && (since.Before(asked) || since.After(restarted)) {
		t.Errorf("the last turn ended between %v and %v, but it is done since %v", asked, restarted, since)
	}

	// The hooks find the new daemon by themselves.
	v.meetPermission("Start a notes file [tool]", "hook")
	var entries []wire.Entry
	eventually(t, func() string {
		entries = v.d.entries(v.id)
		if len(entries) == 0 || entries[len(entries)-1].To != "blocked" {
			return "the wait is not on the timeline: " + dump(entries)
		}
		return ""
	})
	entries = slices.DeleteFunc(entries, func(e wire.Entry) bool { return epoch(e.TS).Before(stopped) })
	next := entries[0]
	if epoch(next.TS).Before(v.term.acted.Truncate(time.Millisecond)) || next.From != "done" {
		t.Errorf("want a hole until the next prompt, at %v, got %s", v.term.acted, dump(entries))
	}
	if next.PrevMS != nil {
		if began := epoch(next.TS).Add(-time.Duration(*next.PrevMS) * time.Millisecond); began.Before(asked) || began.After(restarted) {
			t.Errorf("the last turn ended between %v and %v, but the timeline says %v", asked, restarted, began)
		}
	}
}

func epoch(seconds float64) time.Time { return time.UnixMilli(int64(math.Round(seconds * 1000))) }
