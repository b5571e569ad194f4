//go:build e2e

package e2e

import (
	"net/url"
	"slices"
	"syscall"
	"testing"

	"whowaits/e2e/harness"
)

func TestGeneratedHistory(t *testing.T) {
	t.Parallel()
	need(t, "python3", "install Python 3")
	w := newWorld(t)
	check(t, harness.Generate(t.Context(), root, w.home, 1000))
	truth, err := harness.ReadTruth(w.home)
	check(t, err)

	d := w.serve()
	compareHistory(d, truth)
	check(t, d.FindPlanted(t.Context(), truth))
	if rows := d.live(); len(rows) != 0 {
		t.Errorf("imported history is not live or unseen, but the live view has %s", dump(rows))
	}

	// A second start meets the same files and must not count them again.
	d.stop(syscall.SIGTERM)
	d = w.serve()
	compareHistory(d, truth)
	equal(t, "timeline entries", 0, len(d.api().Timeline().Entries))
}

// compareHistory checks every session and every total against the generator's.
func compareHistory(d daemon, truth harness.Truth) {
	t := d.t
	t.Helper()
	type summary struct {
		Client, Directory string
		Counts            harness.Counts
	}
	want, perClient := map[string]summary{}, map[string]int{}
	for _, s := range truth.Sessions {
		want[s.ID] = summary{s.Agent, s.Directory, s.Counts}
		perClient[s.Agent]++
	}

	pages, err := d.Pages(t.Context(), url.Values{"limit": {"77"}})
	check(t, err)
	got := map[string]summary{}
	var lastSeen []float64
	for _, page := range pages {
		for _, s := range page.Sessions {
			if s.Client == nil || s.Directory == nil {
				t.Fatalf("no client or no directory: %s", dump(s))
			}
			got[s.ID] = summary{*s.Client, *s.Directory, countsOf(s)}
			lastSeen = append(lastSeen, -s.LastSeen)
		}
	}
	equal(t, "sessions", want, got)
	equal(t, "rows over all pages", len(want), len(lastSeen))
	if !slices.IsSorted(lastSeen) {
		t.Error("the pages are not newest first")
	}

	sessions, sum := harness.Sum(pages[0].Clients)
	equal(t, "sessions of all clients", truth.Totals.Sessions, sessions)
	equal(t, "totals of all clients", truth.Totals.Counts, sum)
	stats := d.api().Stats("from=2018-01-01&to=2027-12-31")
	summed := harness.Counts{Prompts: sum.Prompts, Tokens: stats.Total.Tokens}
	for _, tool := range stats.Tools {
		summed.Add(harness.Counts{Calls: int(tool.Calls), Errors: int(tool.Failures)})
	}
	equal(t, "totals of the stats", truth.Totals.Counts, summed)
	equal(t, "total", truth.Totals.Sessions, pages[0].Total)
	for client, n := range perClient {
		equal(t, "total for "+client, n, d.api().Sessions("client="+client).Total)
	}
}
