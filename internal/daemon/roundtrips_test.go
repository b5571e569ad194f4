//go:build unix

package daemon

import (
	"fmt"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/server/wire"
)

func TestRoundTripsOfAnIndexAndAList(t *testing.T) {
	t.Parallel()
	_, database := pgtest.ForTest(t)
	relay, err := pgtest.NewRelay(t.Context(), database, 0)
	must(t, err)
	t.Cleanup(func() { must(t, relay.Close()) })
	r := newMember(t, "laptop", relay.URL)
	const sessions = 300
	for i := range sessions {
		c := &agenttest.Claude{ID: fmt.Sprint("s", i)}
		r.Write(c.File(), c.Turn(fmt.Sprint("task ", i)))
	}
	r.start()
	// As many as fit in a minute at 40 ms each, with the migrations and the heartbeats.
	if trips := relay.Trips.Load(); trips > 1500 {
		t.Errorf("indexing %d sessions took %d round trips", sessions, trips)
	}
	t.Log("round trips:", relay.Trips.Load())
	// A heartbeat, or a connection's first use, may add to one try.
	r.eventually("a list page takes three round trips at most", func() bool {
		before := relay.Trips.Load()
		equal(t, "the total", get[wire.SessionPage](r, "/api/agents").Total, sessions)
		return relay.Trips.Load()-before <= 3
	})
}
