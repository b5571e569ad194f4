package live

import (
	"testing"
	"time"

	"whowaits/internal/session"
)

func TestAReportedJobInAnAgentsPaneIsOnlyWatched(t *testing.T) {
	inRig(t, func(r *rig) {
		pane := session.Terminal{Kind: session.Tmux, Target: "%1", Socket: "/tmp/s"}
		agent := says(session.Working)
		agent.PID, agent.Terminal = 7, pane
		job := agent
		job.SessionID, job.Holder, job.Source = session.ReportPrefix+"job", "job", session.SourceReport
		r.hub.Steering = map[string]Steering{agent.Client: {Typeable: true}}
		r.report(agent, job)
		r.write(job.SessionID, session.Details{}, session.Message{Kind: session.TurnStart, At: session.Now()})
		r.pass(longSilence + time.Minute)

		row := r.hub.Own().Row(job.SessionID)
		r.equal("what can be done to the job", row.Can, []session.Ability{session.CanScreen, session.CanFocus})
		r.equal("its hint", row.Hint, "")
		r.equal("who shares the agent's pane", len(r.hub.Own().Neighbours(agent.SessionID)), 0)
	})
}
