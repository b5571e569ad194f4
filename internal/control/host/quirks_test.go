package host

import (
	"testing"
	"time"

	"whowaits/internal/session"
)

func TestGeminiLoadsNoSessionInTheMinuteOfItsStart(t *testing.T) {
	at := func(clock string) session.Time { return session.ParseTime("2026-03-01T" + clock + "Z") }
	for _, c := range []struct {
		agent, began, now string
		want              time.Duration
	}{
		{"gemini", "10:00:10", "10:00:45", 15 * time.Second},
		{"gemini", "10:00:10", "10:01:00", 0},
		{"gemini", "10:00:59", "10:01:05", 55 * time.Second},
		{"gemini", "18:00:00", "10:00:30", 30 * time.Second},
		{"qwen", "10:00:10", "10:00:45", 0},
	} {
		if got := restoreDelay(c.agent, at(c.began), at(c.now)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
