package daemon

import (
	"fmt"
	"os"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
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
	r.eventually("one has gone", func() bool { return len(r.live().Sessions) == 3 })
	r.expect("/api/digest?since=soon", 400, `{"error":"since must be a time in epoch seconds","code":"invalid_since"}`)
	equal(t, "seen", r.do("POST", "/api/agents/finished/seen", "").Status, 204)

	for _, when := range []string{"at once", "after a restart"} {
		d := r.api().Digest()
		told := []string{fmt.Sprint(len(d.Waiting), " waiting, ", d.Waited.Waits, " waits")}
		for _, list := range [][]wire.Ending{d.Finished, d.Failed, d.Vanished} {
			equal(t, "endings", len(list), 1)
			told = append(told, fmt.Sprintf("%s %t %s", list[0].ID, list[0].Unseen, list[0].LastWords))
		}
		equal(t, when, told, []string{"1 waiting, 2 waits", "finished false Done: Fix VAT", "failed true API Error: 500", "vanished false "})
		if d.Waited.Seconds <= 0 || d.Waited.Unknown != 0 {
			t.Errorf("waited: %+v", d.Waited)
		}
		r.start()
	}
	later := r.api().Digest(fmt.Sprint("since=", time.Now().Add(time.Hour).Unix()))
	equal(t, "later", []int{len(later.Waiting), len(later.Finished), len(later.Failed), int(later.Waited.Seconds)}, []int{1, 0, 0, 0})
}
