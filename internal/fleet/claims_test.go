//go:build unix

package fleet

import (
	"testing"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/notify"
	"whowaits/internal/session"
)

func TestAClaimStandsForOneNeed(t *testing.T) {
	_, url := pgtest.ForTest(t)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	history, err := store.Open(t.Context(), url, session.Machine{ID: "a"})
	check(err)
	check(history.Close())
	config, err := store.PostgresConfig(url)
	check(err)
	link, err := NewLink(t.Context(), config, session.Machine{})
	check(err)
	defer link.Pool.Close()

	for _, step := range []struct {
		what, machine, kind, wording string
		age                          time.Duration // of the need, ten minutes after the step before
		taken                        bool
	}{
		{"the first", "a", "answer", "ls", 0, false},
		{"the same need", "b", "answer", "ls", time.Hour, true},
		{"the same need with no words", "c", "answer", "", time.Hour, true},
		{"the next of a machine that left the last", "b", "answer", "ls", time.Hour, false},
		{"the next of the machine that sent the last", "b", "answer", "ls", time.Hour, false},
		{"one that began after the claim", "a", "answer", "ls", time.Minute, false},
		{"another ask", "b", "answer", "rm", time.Hour, false},
		{"another kind", "a", "look", "", time.Hour, false},
	} {
		link.Machine.ID = step.machine
		taken, err := link.Claim(t.Context(), []notify.Need{{SessionID: "s", Kind: step.kind, Wording: step.wording, Age: step.age}})
		check(err)
		if taken["s"] != step.taken {
			t.Errorf("%s: taken is %v", step.what, taken["s"])
		}
		_, err = link.Pool.Exec(t.Context(), `UPDATE notify_claims SET ts = ts - 600000`)
		check(err)
	}
}
