package store

import (
	"testing"
	"time"

	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/session"
)

func TestOnlyOneMachineClaimsAnAlert(t *testing.T) {
	_, url := pgtest.ForTest(t)
	end := session.Now().Add(time.Hour)
	for _, step := range []struct {
		machine string
		end     session.Time
		first   bool
	}{{"laptop", end, true}, {"server", end.Add(time.Second), false}, {"server", end.Add(5 * time.Hour), true}} {
		s, err := Open(t.Context(), url, session.Machine{ID: step.machine})
		if err != nil {
			t.Fatal(err)
		}
		if first, err := s.ClaimAlert(t.Context(), "window", step.end); first != step.first || err != nil {
			t.Errorf("%+v: got %v, %v", step, first, err)
		}
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
