package store

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"whowaits/internal/session"
)

func TestAWildClockExpiresNothing(t *testing.T) {
	const month, year = 30 * 24 * time.Hour, 365 * 24 * time.Hour
	synctest.Test(t, func(t *testing.T) {
		machine := session.Machine{ID: "m"}
		s, err := Open(t.Context(), filepath.Join(t.TempDir(), "db"), machine)
		must(t, err)
		defer func() { must(t, s.Close()) }()
		start := func() {
			_, err := s.Keep(t.Context(), Retention{Period: month})
			must(t, err)
		}
		expectOld := func(when string, want int) {
			t.Helper()
			if ids, err := s.Old(t.Context()); err != nil || len(ids) != want {
				t.Fatalf("%s: %v are old, want %d: %v", when, ids, want, err)
			}
		}
		start()
		u := Update{SessionID: "s"}
		u.Batch.Add(session.Message{Kind: session.Prompt, Text: "go", At: session.Now()})
		_, err = s.Ingest(t.Context(), []Update{u})
		must(t, err)
		must(t, s.AppendTimeline(t.Context(), []session.Transition{{At: session.Now(), SessionID: "s", Machine: machine, To: session.Working}}))

		session.ShiftClock(year)
		defer session.ShiftClock(-year)
		expectOld("after a jump", 0)

		time.Sleep(year) // a new process cannot tell this from a wrong clock
		start()
		expectOld("just after a start", 0)
		time.Sleep(session.ClockDoubt)
		expectOld("once the clock has stood", 1)
		_, removed, err := s.Expire(t.Context(), []string{"s"}, func() map[string]bool { return nil })
		must(t, err)
		equal(t, "it can still come back", []any{len(removed), removed[0].Hidden}, []any{1, true})
	})
}
