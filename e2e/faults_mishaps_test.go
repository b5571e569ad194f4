//go:build e2e && linux

package e2e

import (
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
)

// The daemon is killed at any moment while transcripts are written and spoilt. A mishap waits
// until the turns before it are shown, since what is destroyed unread cannot be kept.
func TestFaultEveryTurnOutlastsMishapsAndKills(t *testing.T) {
	t.Parallel()
	w, random := newWorld(t), rand.New(rand.NewPCG(11, 12))
	sessions := map[string]*agenttest.Mishaps{}
	ids := []string{"claude-a", "claude-b", "codex-a", "codex-b"}
	for i, id := range ids {
		sessions[id] = agenttest.NewMishaps(w.files(), id, i >= 2, random.IntN)
	}
	d := w.serve()
	awaitTurns := func() {
		for id, m := range sessions {
			eventually(t, func() string { return difference(id, m.Prompts, d.prompts(id)) })
		}
	}
	for range 10 {
		awaitTurns()
		for _, id := range ids {
			t.Log(id, sessions[id].Strike())
			for range random.IntN(3) {
				sessions[id].Turn()
			}
		}
		time.Sleep(time.Duration(random.IntN(15_000)) * time.Microsecond)
		if random.IntN(4) == 0 {
			d.stop(syscall.SIGTERM)
		} else {
			d.Stop(syscall.SIGKILL)
		}
		d = w.serve()
	}
	awaitTurns()
}
