//go:build unix

package daemon

import (
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
)

// Without its hooks, nothing tells the wrapper which session of Gemini CLI calls it.
func TestAnMCPCallThatNamesNoSessionCountsOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	c := r.startMCP("gemini-cli-mcp-client")
	c.call(1, "search", `{}`, `"result":{"isError":true}`)
	r.awaitClients("gemini-cli-mcp-client 1/1/1")
	r.eventually("it has a live row", func() bool { return len(r.live().Sessions) == 1 })

	served := r.api().Calls(r.live().Sessions[0].ID).Calls[0]
	ended := time.UnixMilli(int64(*served.StartedAt*1000 + *served.DurationMS)).Format(time.RFC3339Nano)
	gemini := agenttest.Gemini{ID: "s1", Clock: agenttest.LongAgo()}
	r.Write(gemini.File(), gemini.Header(), gemini.User("Find tea"), gemini.Record("gemini", "", agenttest.Object{
		"timestamp": ended, "toolCalls": []agenttest.Object{{"id": "c1", "name": "mcp_shop_search", "status": "error", "timestamp": ended}},
	}))
	page := r.awaitClients("gemini 1/1/1")
	equal(t, "sessions", ids(append(page.Running, page.Sessions...)), []string{"s1"})
	r.eventually("its live row has gone", func() bool { return len(r.live().Sessions) == 0 })
}
