package notify

import (
	"testing"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

func (r *rig) read(folder string, percent float64, resetAt session.Time) {
	r.must(r.options.Store.SaveLimits(r.Context(), []session.Limit{{
		Client: "codex", Folder: folder, At: session.Now(), Windows: []session.Window{{Minutes: 300, Percent: percent, ResetAt: resetAt}},
	}}))
}

// spend stores a response that costs $15.
func (r *rig) spend() {
	usage := session.Message{Kind: session.Usage, At: session.Now(), Model: "claude-sonnet-4-5", Tokens: &session.Tokens{Output: 1_000_000}}
	batch := session.Batch{Details: session.Details{Client: "claude"}, Messages: []session.Message{usage}, First: usage.At, Last: usage.At}
	_, err := r.options.Store.Ingest(r.Context(), []store.Update{{SessionID: "s", Batch: batch}})
	r.must(err)
}

// alerts lets the notifier look twice, and holds the titles that it has sent.
func (r *rig) alerts(want ...string) {
	r.Helper()
	time.Sleep(2*usageEvery + time.Millisecond)
	var titles []string
	for _, m := range r.phone.take() {
		titles = append(titles, m.Title)
	}
	r.equal(titles, want)
}

func TestUsageIsNotNotifiedByDefault(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		r.read("", 100, session.Now().Add(time.Hour))
		r.spend()
		r.alerts()
	})
}

func TestEachWindowIsNotifiedOnce(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		reset := session.Now().Add(time.Hour)
		r.read("", 99, session.Now().Add(-time.Minute))
		r.alerts()
		r.read("", 79.9, reset)
		r.alerts()
		r.read("", 80, reset)
		r.alerts("80% of the 5 h limit: codex")
		r.read("", 95, reset.Add(3*time.Second))
		r.alerts()
		r.restart()
		r.alerts()
		r.read("/home/me/work", 85, reset)
		r.alerts("85% of the 5 h limit: codex in work")
		r.read("", 90, reset.Add(5*time.Hour))
		r.alerts("90% of the 5 h limit: codex")
	}, func(o *Options) { o.LimitPercent = 80 })
}

func TestEachDaysCostIsNotifiedOnce(t *testing.T) {
	inFakeTime(t, func(r *rig) {
		for range 2 {
			r.spend()
			r.alerts()
			r.spend()
			r.alerts("Today has cost $30.00")
			r.spend()
			r.restart()
			r.alerts()
			r.stop()
			time.Sleep(24 * time.Hour)
			r.restart()
		}
	}, func(o *Options) { o.DailyCost = 20 })
}
