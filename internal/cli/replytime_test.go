package cli

import (
	"testing"
	"time"
)

func TestTheTimesThatAReplyCanWaitFor(t *testing.T) {
	now := time.Date(2026, 3, 31, 14, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"15:00": "03-31 15:00", "9:30": "04-01 09:30", "90m": "03-31 15:30", "2026-04-02 08:00": "04-02 08:00", "2026-04-02T08:00:00Z": "04-02 09:00",
		"": "", "soon": "", "-5m": "", "25:00": "", "2026-03-01 08:00": "",
	} {
		got := ""
		if at, ok := parseReplyTime(text, now); ok {
			got = at.In(now.Location()).Format("01-02 15:04")
		}
		if got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}
