package live

import (
	"strings"
	"testing"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

func TestAWaitGoesToTheAskThatShowedLongest(t *testing.T) {
	inRig(t, func(r *rig) {
		began := session.Now()
		ask := func(o session.Observation, summary string, d time.Duration) {
			tool, command, _ := strings.Cut(summary, ": ")
			o.Ask = &session.Ask{ID: summary, Kind: session.Permission, Summary: summary, Action: &session.Action{Tool: tool, Command: command}}
			r.report(o)
			r.pass(d)
		}
		r.begin()
		waiting := r.after(time.Minute, session.Blocked)
		ask(waiting, "Read: a.txt", time.Second)
		ask(waiting, "Bash: git push origin", 58*time.Second)
		ask(waiting, "Edit: b.txt", time.Second)
		r.after(0, session.Working)
		r.after(time.Minute, session.Blocked) // and nobody says for what
		r.after(5*time.Second, session.Working)

		// A wait that began while we were away has no entry of its own.
		r.stop()
		r.pass(time.Minute)
		found := says(session.Blocked)
		found.Ask = &session.Ask{ID: "1", Kind: session.Permission, Summary: "Bash: npm run migrate", Action: &session.Action{Tool: "Bash", Command: "npm run migrate"}}
		r.restart(found)
		r.after(0, session.Working)

		r.must(r.hub.Flush(r.t.Context()))
		stats, err := r.store.Stats(r.t.Context(), store.StatsFilter{Borders: []session.Time{began, began.Add(24 * time.Hour)}})
		r.must(err)
		r.equal("commands", stats.Commands, map[store.Command]store.Waited{
			{Client: "claude", Name: "Bash: git push"}: {MS: 60_000, Waits: 1},
			{Client: "claude"}:                         {MS: 5000, Waits: 1},
			{Client: "claude", Name: "Bash: npm run"}:  {MS: 3_600_000, Waits: 1},
		})
		r.equal("working", stats.Total.WorkingMS, int64(120_000))
	})
}
