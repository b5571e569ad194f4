package store

import (
	"fmt"
	"testing"
	"time"

	"whowaits/internal/session"
)

func TestTheFilterFollowsEveryMachinesWrites(t *testing.T) {
	location, ctx := newLocation(t), t.Context()
	r, other := newRigAt(t, location, session.Machine{ID: "1"}), newRigAt(t, location, session.Machine{ID: "2"})
	task := func(id string) Update { return part(id, session.Details{Title: "Task " + id}) }
	finds := func(after string, want ...string) {
		t.Helper()
		equal(t, "after "+after, r.listed(ListFilter{Query: "task"}), want)
	}
	label := func(id string, labels session.Labels) {
		_, err := other.Label(ctx, id, func(l *session.Labels) { *l = labels })
		must(t, err)
	}
	finds("nothing")
	r.ingest(task("a"), task("b"))
	other.ingest(task("c"), task("d"), task("e"))
	finds("reading", "a", "b", "c", "d", "e")
	equal(t, "by machine", r.listed(ListFilter{Query: "task", Machine: "1"}), []string{"a", "b"})
	label("a", session.Labels{UserName: "Other"})
	label("b", session.Labels{Archived: true})
	must(t, other.Delete(ctx, "c"))
	finds("edits", "d", "e")

	_, err := other.Keep(ctx, Retention{Excluded: []string{shop}, Covering: func(dir string) string { return dir }})
	must(t, err)
	finds("hiding")
	_, err = other.Keep(ctx, Retention{})
	must(t, err)
	finds("letting back in", "d", "e")

	// A restored database has other writes under the same ids.
	must(t, other.exec(ctx, "", `UPDATE sessions SET haystack = 'gone' WHERE id = 'd'`))
	must(t, other.exec(ctx, "", `UPDATE session_writes SET token = id`))
	finds("a restore", "e")
	label("b", session.Labels{})
	must(t, other.exec(ctx, "", `DELETE FROM session_writes WHERE id < (SELECT MAX(id) FROM session_writes)`))
	finds("more writes than are kept", "b", "e")
}

func TestTheFilterGivesThePagesThatAScanGives(t *testing.T) {
	s, all := filedStore(t, 70)
	for _, f := range everyLabel(3) {
		f.Query, f.Connected = map[bool]string{true: "ta", false: "task"}[f.Pinned], map[string]bool{all[1].ID: true, all[20].ID: true}
		for more := true; more; {
			got, err := s.List(t.Context(), f)
			must(t, err)
			scan := f
			scan.Project = "/src"
			want, err := s.List(t.Context(), scan)
			must(t, err)
			equal(t, fmt.Sprintf("%+v", f), got, want)
			more = got.More
			if more {
				f.Before = new(PositionOf(&got.Sessions[len(got.Sessions)-1]))
			}
		}
	}
}

// BenchmarkFilter reports the best time too, which a busy machine does not blur.
func BenchmarkFilter(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		s, err := Open(b.Context(), newLocation(b), session.Machine{ID: "m"})
		must(b, err)
		must(b, s.write(b.Context(), func(t *tx) error {
			for i := range n {
				r := blankRow(fmt.Sprintf("%036d", i))
				r.Machine, r.Client, r.LastSeen = t.machine, "claude", session.Time(i+1)
				r.Directory = "/home/ann/src/" + []string{"billing", "shop", "docs", "api", "web"}[i%5]
				r.Title = fmt.Sprintf("Find out why test %d of the invoice export fails", i)
				t.save(r)
			}
			return nil
		}))
		for _, query := range []string{"", "billing", "test 77", "no-such-words"} {
			b.Run(fmt.Sprintf("%d/q=%s", n, query), func(b *testing.B) {
				best, worst := time.Hour, time.Duration(0)
				for b.Loop() {
					start := time.Now()
					_, err := s.List(b.Context(), ListFilter{Limit: 50, Query: query})
					must(b, err)
					best, worst = min(best, time.Since(start)), max(worst, time.Since(start))
				}
				b.ReportMetric(best.Seconds()*1000, "best-ms")
				b.ReportMetric(worst.Seconds()*1000, "worst-ms")
			})
		}
		must(b, s.Close())
	}
}
