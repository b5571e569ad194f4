package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
)

func (a *app) timelineCommand() *cobra.Command {
	var page paging
	var id string
	cmd := &cobra.Command{
		Use:     "timeline",
		Short:   "Print changes of status, newest first",
		Example: "  whowaits timeline\n  whowaits timeline --session 5d0a1960 --json",
		Args:    takes(),
	}
	page.register(cmd)
	cmd.Flags().StringVar(&id, "session", "", "only the session with this `ID`, or part of one")
	return reader(a, cmd, func(ctx context.Context, c *client.Client, _ []string) (out wire.TimelinePage, err error) {
		query := page.query()
		if id != "" {
			found, err := c.Resolve(ctx, id)
			if err != nil {
				return out, err
			}
			query.Set("session_id", found.ID)
		}
		return c.Timeline(ctx, query)
	}, a.printTimeline)
}

func (a *app) printTimeline(page wire.TimelinePage) {
	if len(page.Entries) == 0 {
		printf(a.Stdout, "No change of status has been recorded yet.\n")
		return
	}
	var rows [][]string
	day, machine := "", machineLabels(page.Entries, func(e wire.Entry) string { return e.Machine })
	for _, e := range page.Entries {
		at := moment(e.TS)
		if today := at.Format("Monday 2 January 2006"); today != day {
			day, rows = today, append(rows, []string{today})
		}
		was := "first seen"
		if e.From != "" {
			was = "was " + e.From
		}
		if e.PrevMS != nil {
			was += " " + duration(time.Duration(*e.PrevMS)*time.Millisecond)
		}
		status := e.To
		if why := cmp.Or(e.Reason, e.Outcome); why != "" && why != "completed" {
			status += " (" + why + ")"
		}
		rows = append(rows, []string{
			at.Format(time.TimeOnly), shortID(e.SessionID), machine(e), clientLabel(e.Client), status, was,
			client.JoinKnown(": ", projectLabel(e.Directory, ""), cmp.Or(e.Title, untitled)),
		})
	}
	a.table(rows)
	a.printNext(page.Next)
}
