package claude

import (
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

var statusLine = &agent.StatusLine{Setting: "statusLine", Read: readLine}

// planWindows are those that a subscriber's status line is told of, with their lengths in minutes.
var planWindows = []struct {
	name    string
	minutes int64
}{{"five_hour", 5 * 60}, {"seven_day", 7 * 24 * 60}}

func readLine(payload gjson.Result) agent.LineReading {
	r := agent.LineReading{SessionID: payload.Get("session_id").Str, Progress: agent.Count(payload.Get("cost.total_api_duration_ms"))}
	// Before the first response the share is null. After a compaction it is 0, of a usage that is all zeros.
	fill := payload.Get("context_window")
	if used := fill.Get("used_percentage"); used.Type == gjson.Number && (used.Num > 0 || fill.Get("total_input_tokens").Num > 0) {
		r.Context = session.FillOf(used.Num, 0)
	}
	for _, w := range planWindows {
		window := payload.Get("rate_limits." + w.name)
		if used := window.Get("used_percentage"); used.Type == gjson.Number {
			r.Windows = append(r.Windows, agent.Window(used, w.minutes, 1000*session.Time(agent.Count(window.Get("resets_at")))))
		}
	}
	return r
}
