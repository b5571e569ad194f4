package host

import (
	"slices"
	"testing"

	"whowaits/internal/session"
)

func TestALockWithNoPIDIsOursIfAChildLoadedItsSession(t *testing.T) {
	b, view := newBench(t, &ledger{}), &ledger{}
	sink := b.WithoutChildren(view)
	lock := func(id string, since session.Time) session.Observation {
		return session.Observation{SessionID: id, Source: session.SourceProcess, HeldSince: since}
	}
	expect := func(when string, want ...string) {
		t.Helper()
		var got []string
		for _, o := range view.reports[len(view.reports)-1] {
			got = append(got, o.SessionID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s, the strangers are %q", when, got)
		}
	}
	locks := []session.Observation{lock(b.id, 1), lock("new", 1), lock("theirs", 1)}
	sink.Update("locks", locks)
	expect("before the agent has named a new session", "new", "theirs")
	b.filter.claim("new")
	expect("once it has", "theirs")

	s := b.sub.session
	must(t, b.Close(t.Context(), b.id, ""))
	<-s.released
	sink.Update("locks", locks)
	expect("while the agent keeps a closed session", "theirs")
	sink.Update("locks", []session.Observation{lock(b.id, 2)})
	expect("once a terminal has taken it", b.id)
}
