package store

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"whowaits/internal/session"
)

// filedStore has n sessions, of which random ones were pinned, archived, put in the
// group "g", taken out again or deleted. It returns those that are left, newest first.
func filedStore(t testing.TB, n int) (*Store, []session.Session) {
	t.Helper()
	check := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
	s, err := Open(ctx, newLocation(t), session.Machine{ID: "m"})
	check(nil, err)
	t.Cleanup(func() { check(nil, s.Close()) })
	updates := make([]Update, n)
	for i := range updates {
		details := session.Details{Client: []string{"claude", "codex"}[i%2], Directory: "/src", Title: fmt.Sprint("Task ", i)}
		updates[i] = Update{SessionID: fmt.Sprint(i), Batch: session.Batch{Details: details, Last: session.Time(n - i)}}
	}
	check(s.Ingest(ctx, updates))
	check(s.SaveGroup(ctx, "/src", func([]session.Group) (session.Group, error) { return session.Group{ID: "g"}, nil }))
	for range 150 {
		check(s.Label(ctx, fmt.Sprint(random.IntN(n)), func(f *session.Labels) {
			f.Archived, f.PinnedAt, f.GroupID = random.IntN(2) == 0, session.Time(random.IntN(2)), []string{"", "g"}[random.IntN(2)]
		}))
	}
	var left []session.Session
	for i := range n {
		if i < 100 && i%7 == 0 {
			check(nil, s.Delete(ctx, fmt.Sprint(i)))
			continue
		}
		record, err := s.Record(ctx, fmt.Sprint(i))
		check(nil, err)
		left = append(left, record.Session)
	}
	return s, left
}

// everyLabel returns each combination of the filters that the totals serve.
func everyLabel(limit int) (filters []ListFilter) {
	for bits := range 16 {
		f := ListFilter{Limit: limit, Archived: bits&1 != 0, Pinned: bits&2 != 0, Group: []string{"", "g"}[bits>>2&1]}
		if bits&8 != 0 {
			f.Client = new("codex")
		}
		filters = append(filters, f)
	}
	return filters
}

func TestPagesAndTotalsFollowTheLabels(t *testing.T) {
	s, all := filedStore(t, 60)
	for _, f := range everyLabel(3) {
		var got, want []string
		for i := range all {
			if f.matches(&all[i]) {
				want = append(want, all[i].ID)
			}
		}
		for more := true; more; {
			page, err := s.List(t.Context(), f)
			if err != nil || page.Total != len(want) {
				t.Fatalf("%+v: the total is %d, want %d; %v", f, page.Total, len(want), err)
			}
			for i := range page.Sessions {
				got, f.Before = append(got, page.Sessions[i].ID), new(PositionOf(&page.Sessions[i]))
			}
			more = page.More
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%+v: got %v, want %v", f, got, want)
		}
	}
}

// BenchmarkFirstPage also reports the best time, which a busy machine does not blur.
func BenchmarkFirstPage(b *testing.B) {
	s, _ := filedStore(b, 10_000)
	for _, f := range everyLabel(50) {
		b.Run(fmt.Sprintf("archived=%t,pinned=%t,group=%t,client=%t", f.Archived, f.Pinned, f.Group != "", f.Client != nil), func(b *testing.B) {
			best := time.Hour
			for b.Loop() {
				start := time.Now()
				if _, err := s.List(b.Context(), f); err != nil {
					b.Fatal(err)
				}
				best = min(best, time.Since(start))
			}
			b.ReportMetric(best.Seconds()*1000, "best-ms")
		})
	}
}

func TestAClientsCountsAreThoseOfItsLists(t *testing.T) {
	r := newRig(t)
	for _, id := range []string{"ended", "running", "archived", "archived and running"} {
		r.ingest(part(id, session.Details{}))
		_, err := r.Label(t.Context(), id, func(l *session.Labels) { l.Archived = strings.HasPrefix(id, "archived") })
		must(t, err)
	}
	r.ingest(part("helper", session.Details{Helper: true}), Update{SessionID: "silent", Batch: session.Batch{Details: session.Details{Client: "claude"}}})
	connected := map[string]bool{"running": true, "archived and running": true, "helper": true, "silent": true}
	current, err := r.List(t.Context(), ListFilter{Limit: 9, Connected: connected})
	must(t, err)
	archived, err := r.List(t.Context(), ListFilter{Limit: 9, Connected: connected, Archived: true})
	must(t, err)
	c := current.Clients[0]
	equal(t, "listed", []int{current.Total, len(current.Connected), archived.Total, len(archived.Connected)}, []int{1, 2, 1, 1})
	equal(t, "counted", []int{c.Sessions, c.Connected, c.Archived, c.ArchivedConnected}, []int{5, 3, 2, 1})
}
