package mcpserver

import (
	"context"
	"fmt"
	"slices"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

var waitingTool = tool{
	"who_is_waiting", "Who is waiting",
	"List the user's coding-agent sessions as they are right now: those that wait on the user (for a permission or an answer) " +
		"with what they ask, longest wait first, then those with an unseen result, then working and idle ones. " +
		"Use it for \"who needs me?\", or to see whether another agent is at work in a project. For a stretch of time, use session_digest.",
}

type waitingInput struct {
	Offset int `json:"offset,omitempty" jsonschema:"Entries to skip, as given by an answer that was cut"`
}

func (c *call) waiting(ctx context.Context, in waitingInput) (string, error) {
	view, err := c.daemon.Live(ctx)
	if err != nil {
		return "", err
	}
	// An MCP process, such as this one, has no status to tell.
	rows := slices.DeleteFunc(view.Sessions, func(s wire.Live) bool { return s.Source == string(session.SourceMCP) })
	count := map[string]int{}
	for i := range rows {
		count[rows[i].Status]++
	}
	head := fmt.Sprintf("At %s: %d waiting on the user, %d finished and unseen, %d working, %d idle, %d unknown.\n",
		stamp(view.Now), count["blocked"], count["done"], count["working"], count["idle"], count["unknown"])
	head += caveat(view.Fleet)
	return list(head, len(rows), in.Offset, func(i int) string { return c.liveEntry(&rows[i], view.Now) })
}

// caveat keeps a count of none from reading as "nobody waits".
func caveat(fleet *wire.Fleet) string {
	unseen := client.OutOfSight(fleet)
	if unseen == "" {
		return ""
	}
	return "More may be waiting: " + session.Excerpt(unseen, session.SummaryLength) + ".\n"
}

func (c *call) liveEntry(s *wire.Live, now float64) string {
	status, note, detail := s.Status, "", s.Doing
	switch s.Status {
	case "blocked":
		status, note, detail = "waiting", s.Reason, client.AskLine(s.Ask)
		if len(s.MoreAsks) > 0 {
			note += fmt.Sprintf(", and %d more asks", len(s.MoreAsks))
		}
	case "done":
		status, note, detail = "finished", s.Outcome, s.LastWords
		if s.Outcome == string(session.Vanished) {
			status, note = client.MidTurn(s.Since == 0), ""
		}
	}
	switch {
	case s.Since != 0 && s.Status == "done" && s.Outcome == string(session.Vanished):
		status += " " + span(now-s.Since) + " ago"
	case s.Since != 0:
		status += " for " + span(now-s.Since)
	case s.WatchedSince != 0 && s.Status != "done":
		status += " for at least " + span(now-s.WatchedSince)
	}
	return c.heading(s.ID, s.Client, s.Directory, s.Project, s.Branch, s.Title) + client.JoinKnown(": ", status, note) + "\n" + excerpt(detail)
}
