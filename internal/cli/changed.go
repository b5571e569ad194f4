package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"whowaits/internal/client"
	"whowaits/internal/history/project"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

const changedUsage = "only sessions that edited this file: a whole `PATH`, one that begins with ./, or its last parts"

// fetchEditors returns the page that query selects of the sessions that edited a file.
func (a *app) fetchEditors(ctx context.Context, c *client.Client, query url.Values, file string) (page wire.SessionPage, err error) {
	file, err = projectQuery(file)
	if err != nil {
		return page, err
	}
	query.Set("changed", file)
	page, err = c.Sessions(ctx, query)
	// The daemon knows only the worktrees in which a session has run.
	if err == nil && page.Total+len(page.Running) == 0 && filepath.IsAbs(file) {
		place := project.NewFinder(a.Getenv("HOME"), nil).Find(ctx, filepath.Dir(file), 0)
		if within, under := strings.CutPrefix(file, place.Worktree); under && place.Worktree != "" && place.Worktree != place.Project {
			query.Set("changed", place.Project+within)
			page, err = c.Sessions(ctx, query)
		}
	}
	if slices.ContainsFunc(slices.Concat(page.Running, page.Sessions), func(s wire.Session) bool { return s.Edit == nil }) {
		return page, errors.New("the daemon is older than this command, and does not know --changed; restart it")
	}
	return page, err
}

// printEditors prints each session with the file, and a link to the edit on the dashboard at an address.
func (a *app) printEditors(page wire.SessionPage, dashboard string) {
	all := slices.Concat(page.Running, page.Sessions)
	if len(all) == 0 {
		printf(a.Stdout, "No session edited that file. What shell commands change is not recorded.\n")
	}
	machine := machineLabels(all, func(s wire.Session) string { return s.Machine })
	for i, s := range all {
		if i > 0 {
			printf(a.Stdout, "\n")
		}
		when, by := moment(s.LastSeen).Format(client.MinuteLayout), ""
		if s.Connected {
			when = "running"
		}
		if s.Edit.SessionID != s.ID {
			by = "by its subagent " + s.Edit.SessionID
		}
		printf(a.Stdout, "%s\n  %s\n  %s\n",
			oneLine(client.JoinKnown(" · ", shortID(s.ID), when, machine(s), clientLabel(client.OrEmpty(s.Client)), sessionProject(&s),
				session.Excerpt(cmp.Or(s.Title, untitled), 60))),
			oneLine(client.JoinKnown(", ", s.Edit.Path, by)),
			fmt.Sprintf("%s/sessions/%s#m%d", dashboard, url.PathEscape(s.Edit.SessionID), s.Edit.MessageID))
	}
	a.printNext(page.Next)
}
