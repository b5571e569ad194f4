package daemon

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
	"whowaits/internal/sys/proc"
)

func TestTheDigest(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	for _, id := range []string{"finished", "failed", "vanished", "waiting"} {
		r.claudeSays(id, "busy", time.Now())
		r.await(id, "working")
	}
	finished, failed := agenttest.Claude{ID: "finished"}, agenttest.Claude{ID: "failed"}
	r.claudeSays("finished", "waiting", time.Now())
	r.await("finished", "blocked")
	r.Write(finished.File(), finished.Turn("Fix VAT"))
	r.Write(failed.File(), failed.User("Reprice"), failed.Record("assistant", object{
		"isApiErrorMessage": true, "message": object{"model": "<synthetic>", "content": []object{{"type": "text", "text": "API Error: 500"}}},
	}))
	r.claudeSays("finished", "idle", time.Now())
	r.claudeSays("failed", "idle", time.Now())
	r.claudeSays("waiting", "waiting", time.Now())
	must(t, os.Remove(r.Path(".claude/sessions/vanished.json")))
	r.await("finished", "done")
	r.await("failed", "done")
	r.await("waiting", "blocked")
	equal(t, "the outcome of the one that has gone", r.await("vanished", "done").Outcome, "vanished")
	r.expect("/api/digest?since=soon", 400, `{"error":"since must be a time in epoch seconds","code":"invalid_since"}`)
	equal(t, "seen", r.do("POST", "/api/agents/finished/seen", "").Status, 204)

	for _, when := range []string{"at once", "after a restart"} {
		d := r.api().Digest()
		told := []string{fmt.Sprint(len(d.Waiting), " waiting, ", d.Waited.Waits, " waits")}
		for _, list := range [][]wire.Ending{d.Finished, d.Failed, d.Vanished} {
			equal(t, "endings", len(list), 1)
			told = append(told, fmt.Sprintf("%s %t %s", list[0].ID, list[0].Unseen, list[0].LastWords))
		}
		equal(t, when, told, []string{"1 waiting, 2 waits", "finished false Done: Fix VAT", "failed true API Error: 500", "vanished true "})
		if d.Waited.Seconds <= 0 || d.Waited.Unknown != 0 {
			t.Errorf("waited: %+v", d.Waited)
		}
		r.start()
	}
	later := r.api().Digest(fmt.Sprint("since=", time.Now().Add(time.Hour).Unix()))
	equal(t, "later", []int{len(later.Waiting), len(later.Finished), len(later.Failed), int(later.Waited.Seconds)}, []int{1, 0, 0, 0})
}

func TestADigestWithAnEndDoesNotGrow(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	say := func(id, word, status string) {
		r.claudeSays(id, word, time.Now())
		r.await(id, status)
	}
	say("waits", "busy", "working")
	say("ends", "busy", "working")
	say("asks", "busy", "working")
	say("waits", "waiting", "blocked")
	until := fmt.Sprintf("until=%.3f", r.api().Digest().Now)
	want := r.api().Digest(until).Waited
	equal(t, "waits", want.Waits, 1)

	say("waits", "busy", "working")
	say("ends", "waiting", "blocked")
	say("ends", "busy", "working")
	ends := agenttest.Claude{ID: "ends"}
	r.Write(ends.File(), ends.Turn("Fix VAT"))
	say("ends", "idle", "done")
	say("asks", "waiting", "blocked")
	d := r.api().Digest(until)
	equal(t, "who waits, and who finished", []int{len(d.Waiting), len(d.Finished)}, []int{0, 0})
	equal(t, "waited", d.Waited, want)
	r.expect("/api/digest?since=2&until=1", 400, `{"error":"until must be a time in epoch seconds, and not before since","code":"invalid_until"}`)
}

func TestWhatEndsWhileTheDaemonIsDown(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	agent := exec.CommandContext(t.Context(), "sleep", "600")
	must(t, agent.Start())
	process, _ := proc.Identify(agent.Process.Pid)
	r.claudeSays("killed", "waiting", time.Now().Add(-44*time.Second), "pid", process.PID, "procStart", process.Start)
	r.claudeSays("quiet", "", time.Now())
	r.await("killed", "blocked")
	equal(t, "a row with no status can be dismissed", r.await("quiet", "unknown").CanDismiss, true)
	equal(t, "dismissals", []int{
		r.do("POST", "/api/agents/quiet/dismiss", "").Status, r.do("POST", "/api/agents/killed/dismiss", "").Status,
		r.do("POST", "/api/agents/nobody/dismiss", "").Status,
	}, []int{204, 409, 404})
	equal(t, "the open wait is in the figures", get[wire.Stats](r, "/api/stats").Total.WaitingMS >= 44_000, true)
	entries := r.api().Timeline().Entries

	r.stop()
	must(t, agent.Process.Kill())
	_ = agent.Wait() // it reports the kill
	r.start()

	row, d, gaps := r.row("killed"), r.api().Digest(), get[wire.Gaps](r, "/api/gaps")
	equal(t, "rows", []any{len(r.live().Sessions), row.Status, row.Outcome, row.Since}, []any{1, "done", "vanished", 0.0})
	equal(t, "the timeline", r.api().Timeline().Entries, entries)
	equal(t, "counts", []int{len(d.Vanished), len(d.Failed), len(gaps.Gaps), len(gaps.Spans)}, []int{1, 0, 1, 1})
	gone, gap := d.Vanished[0], gaps.Gaps[0]
	equal(t, "the ending", []any{gone.Unwatched, gone.Unseen, gone.Was, gone.AtLeast >= 44, gone.TS}, []any{true, true, "blocked", true, gap.Ended})
	equal(t, "waited", d.Waited, wire.Waited{Seconds: gone.AtLeast, Waits: 1, AtLeast: true})
	equal(t, "the gap", []any{gap.Machine, gap.Cause, gaps.Spans[0].Ended, gaps.Spans[0].GoneAt}, []any{"laptop", "stopped", gap.Began, row.WatchedSince})
	r.expect("/api/gaps?since=soon", 400, `{"error":"since must be a time in epoch seconds","code":"invalid_since"}`)
}
