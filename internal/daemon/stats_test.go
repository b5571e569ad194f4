package daemon

import (
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
)

func TestStats(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	// Each reply is one minute to one side of a midnight. New York's 9 March has 23 hours.
	past := agenttest.Claude{ID: "past"}
	var replies []string
	for i, at := range []string{"07T18:14", "07T18:16", "09T04:59", "09T05:01", "10T03:59", "10T04:01"} {
		replies = append(replies, past.Record("assistant", object{"timestamp": "2025-03-" + at + ":00Z", "message": object{
			"id": at, "model": "large", "content": []object{{"type": "text", "text": "Yes"}}, "usage": object{"output_tokens": 1 << i},
		}}))
	}
	r.Write(past.File(), replies...)
	r.start()
	output := func(query string) (days []int64) {
		for _, day := range r.api().Stats(query).Days {
			days = append(days, day.Tokens.Output)
		}
		return days
	}
	equal(t, "Nepal", output("from=2025-03-07&to=2025-03-08&tz=Asia/Kathmandu"), []int64{1, 2})
	equal(t, "New York", output("from=2025-03-08&to=2025-03-10&tz=America/New_York"), []int64{4, 8 + 16, 32})
	equal(t, "filters", output("from=2025-03-10&to=2025-03-10&tz=UTC&client=claude&project=/src/shop"), []int64{16 + 32})
	other := r.api().Stats("to=2025-03-10&client=codex")
	equal(t, "another client", []any{other.Total, len(other.Days), other.AllClients, other.Tools}, []any{wire.Spent{}, 30, []string{"claude"}, []wire.ToolStats{}})
	for query, code := range map[string]string{
		"from=2025-03-02&to=2025-03-01": "invalid_range", "from=1999-01-01": "invalid_range", "to=March": "invalid_date", "tz=Mars": "invalid_zone",
	} {
		answer := r.do("GET", "/api/stats?"+query, "")
		equal(t, query, []any{answer.Status, strings.Contains(answer.Body, code)}, []any{400, true})
	}

	now := agenttest.Claude{ID: "now"}
	r.Write(now.File(), now.User("Ship it"), now.Bash("1", "npm test"), now.Result("1", "FAIL", true), now.Bash("2", "TOKEN=hunter2 git push origin"))
	r.claudeSays("now", "busy", time.Now().Add(-2*time.Minute))
	r.await("now", "working")
	r.claudeSays("now", "waiting", time.Now())
	r.eventually("the ask shows", func() bool { return r.row("now").Ask != nil })
	r.claudeSays("now", "busy", time.Now().Add(time.Millisecond))
	r.await("now", "working")
	s := r.api().Stats()
	equal(t, "commands", s.Commands, []wire.CommandStats{{Client: "claude", Tool: "Bash", Prefix: "git push", WaitingMS: s.Total.WaitingMS, Waits: 1}})
	equal(t, "tools", s.Tools, []wire.ToolStats{{Client: "claude", Tool: "Bash", Calls: 2, Failures: 1, Rate: 0.5}})
	equal(t, "time was counted", s.Total.WorkingMS > 0 && s.Total.WaitingMS > 0, true)
}
