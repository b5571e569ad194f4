package opencode

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestThePluginsEventsInVersion2(t *testing.T) {
	event := func(server, kind string, data row) agent.Event {
		data["sessionID"] = "s"
		return translate(gjson.Parse(agenttest.Line(row{"type": kind, "data": data})), &agent.Caller{Args: strings.Fields(server)})
	}
	const private = "opencode --standalone"
	failed := event(private, "session.execution.failed", row{"error": row{"status": 429, "message": "Slow down"}})
	agenttest.Equal(t, "a failure", []any{failed.Kind, failed.Outcome, failed.Words, failed.Detached}, []any{agent.Rested, session.RateLimited, "Slow down", false})
	agenttest.Equal(t, "a subagent's parent", event(private, "session.created", row{"parentID": "p"}).Parent, "p")

	const patch = "--- a.txt\n+++ a.txt\n@@ -1,1 +1,1 @@\n-one\n+two\n"
	edit := row{"id": "p", "action": "edit", "resources": []string{"a.txt"}, "metadata": row{"files": []row{{"file": "a.txt", "patch": patch}}}}
	asked := event(private, "permission.asked", edit)
	agenttest.Equal(t, "an edit",
		[]string{asked.Request.Summary, asked.Offer.Detail, asked.Offer.Action.Edits[0].Hunks[0].Lines, agenttest.Line(asked.Offer.Reply(session.Answer{Allow: true}))},
		[]string{"edit: a.txt", patch, "-one\n+two\n", `{"request":"p","body":{"decision":"once"}}` + "\n"})
	for _, unasked := range []string{"opencode run --standalone", "opencode --standalone --auto"} {
		agenttest.Equal(t, unasked, event(unasked, "permission.asked", edit).Kind, 0)
	}
	served := event("opencode serve", "permission.asked", edit)
	agenttest.Equal(t, "in a server that programs drive", []any{served.Kind, served.Offer == nil, served.Detached}, []any{agent.Asked, true, true})
}
