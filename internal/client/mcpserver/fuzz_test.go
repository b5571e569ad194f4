package mcpserver

import (
	"testing"
	"time"
)

func FuzzSince(f *testing.F) {
	for _, text := range []string{"90m", "3d", "2026-03-01T13:05", "-1h"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		now := time.Date(2026, 12, 30, 12, 0, 0, 0, time.UTC)
		if since, err := parseSince(text, now); err == nil && since.After(now) {
			t.Errorf("%v is yet to come", since)
		}
	})
}
