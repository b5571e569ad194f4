//go:build e2e && linux

package e2e

import (
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/server/wire"
)

func TestFaultKilledAtRandomPointsOfIndexing(t *testing.T) {
	t.Parallel()
	need(t, "python3", "install Python 3")
	const sessions, kills = 300, 8
	w := newWorld(t)
	check(t, harness.Generate(t.Context(), root, w.home, sessions))
	truth, err := harness.ReadTruth(w.home)
	check(t, err)

	random, interrupted := rand.New(rand.NewPCG(8, 9)), 0
	for kill := range kills {
		// Each life gets a little further, whatever the machine's speed, and then ends at
		// some point of the next commit.
		d := w.start("--data", w.data)
		var index wire.Progress
		eventually(t, func() string {
			index = d.api().Live().Index
			if index.Total == 0 || index.Done < sessions*kill/(kills-1) {
				return "the index stands at " + dump(index)
			}
			return ""
		})
		time.Sleep(time.Duration(random.IntN(40_000)) * time.Microsecond)
		d.Stop(syscall.SIGKILL)
		if !index.Complete {
			interrupted++
		}
	}
	t.Logf("%d of %d kills met an unfinished index", interrupted, kills)
	if interrupted == 0 {
		t.Error("so nothing was tested")
	}

	d := w.serve()
	compareHistory(d, truth)
	check(t, d.FindPlanted(t.Context(), truth))
}

func TestFaultStoppedAndContinued(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	c := w.transcript("waits")
	w.claudeSays("waits", "waiting")
	w.claudeSays("moves", "busy")
	d := w.serve()
	before := d.awaitStatus("waits", "blocked permission")
	d.awaitStatus("moves", "working")

	check(t, syscall.Kill(d.PID(), syscall.SIGSTOP))
	w.files().Append(c.File(), c.User("more"))
	w.transcript("new")
	w.claudeSays("moves", "waiting")
	time.Sleep(time.Second) // several of its timers fall due
	check(t, syscall.Kill(d.PID(), syscall.SIGCONT))

	d.awaitPrompts(map[string]int{"waits": 2, "new": 1})
	d.awaitStatus("moves", "blocked permission")
	equal(t, "the start of the wait", before.Since, d.awaitStatus("waits", "blocked permission").Since)
	equal(t, "entries of the session that stood still", 0, len(d.entries("waits")))
	if moves := d.entries("moves"); len(moves) != 1 || moves[0].PrevMS == nil || *moves[0].PrevMS < 0 {
		t.Errorf("want one entry with a duration, got %s", dump(moves))
	}
}
