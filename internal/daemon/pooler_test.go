//go:build unix

package daemon

import (
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
)

func TestDaemonsBehindPgBouncer(t *testing.T) {
	t.Parallel()
	postgres, direct := pgtest.ForTest(t)
	laptop := newMember(t, "laptop", postgres.Pooler(t, direct, "pool_mode=transaction"))
	if err := laptop.tryStart(); err == nil || !strings.Contains(err.Error(), "pool_mode = session") {
		t.Fatalf("in transaction mode the start gave %v", err)
	}

	pooled := postgres.Pooler(t, direct)
	laptop, server := newMember(t, "laptop", pooled).start(), newMember(t, "server", pooled).start()
	server.takeTurn(&agenttest.Claude{ID: "s"}, "Quince")
	laptop.await("s", "done")
	laptop.awaitPrompts("s", 1)
	laptop.edit("s", `{"title":"Damson"}`)
	server.eventually("the name has come", func() bool { return server.row("s").Title == "Damson" })
	laptop.awaitAnswer("/api/search?q=quince", "results.0.session_id", "s")
}
