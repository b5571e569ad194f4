package gemini

import (
	"testing"
	"time"

	"whowaits/internal/session"
)

func TestNoSessionIsLoadedInTheMinuteOfItsStart(t *testing.T) {
	at := func(clock string) session.Time { return session.ParseTime("2026-03-01T" + clock + "Z") }
	for _, c := range []struct {
		began, now string
		want       time.Duration
	}{
		{"10:00:10", "10:00:45", 15 * time.Second},
		{"10:00:10", "10:01:00", 0},
		{"10:00:59", "10:01:05", 55 * time.Second},
		{"18:00:00", "10:00:30", 30 * time.Second},
	} {
		if got := loadDelay(at(c.began), at(c.now)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
