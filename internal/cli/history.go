package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
)

func (a *app) historyCommand() *cobra.Command {
	var page paging
	var agent, text, group, project, changed, dashboard string
	var pinned, archived bool
	cmd := &cobra.Command{
		Use:   "history",
		Short: "Print sessions, most recent first",
		Example: "  whowaits history\n  whowaits history --client " + exampleAgent() + " -q billing\n  whowaits history --group Bugs --pinned" +
			"\n  whowaits history --changed src/cart.ts",
		Args:       takes(),
		SuggestFor: []string{"ls", "list", "sessions"},
	}
	page.register(cmd)
	cmd.Flags().StringVar(&agent, "client", "", clientUsage())
	cmd.Flags().StringVarP(&text, "query", "q", "", "only sessions with this `TEXT` in their title, directory or project")
	cmd.Flags().StringVar(&project, "project", "", "only this project, or the sessions in this `FOLDER`: a path, a name, or . for this one")
	cmd.Flags().StringVar(&changed, "changed", "", changedUsage)
	cmd.Flags().BoolVar(&pinned, "pinned", false, "only pinned sessions")
	cmd.Flags().BoolVar(&archived, "archived", false, "the archived sessions, which are otherwise left out")
	cmd.Flags().StringVar(&group, "group", "", "only the group with this `NAME` or id")
	return reader(a, cmd, func(ctx context.Context, c *client.Client, _ []string) (out wire.SessionPage, err error) {
		folder, err := projectQuery(project)
		if err != nil {
			return out, err
		}
		query := page.query()
		query.Set("project", folder)
		query.Set("client", agent)
		query.Set("q", text)
		query.Set("pinned", strconv.FormatBool(pinned))
		query.Set("archived", strconv.FormatBool(archived))
		if group != "" {
			id, err := resolveGroup(ctx, c, group)
			if err != nil {
				return out, err
			}
			query.Set("group", id)
		}
		if changed != "" {
			dashboard = c.URL
			return a.fetchEditors(ctx, c, query, changed)
		}
		return c.Sessions(ctx, query)
	}, func(page wire.SessionPage) {
		if changed != "" {
			a.printEditors(page, dashboard)
		} else {
			a.printHistory(page)
		}
		a.warnOfUnknownClient(agent, page.Clients)
	})
}

// warnOfUnknownClient tells a mistyped name from a filter that matches nothing.
func (a *app) warnOfUnknownClient(name string, totals []wire.ClientTotal) {
	var known []string
	for _, total := range totals {
		if total.Client != "" {
			known = append(known, total.Client)
		}
	}
	if name != "" && len(known) > 0 && !slices.Contains(known, name) {
		a.complain(fmt.Sprintf("the history has no agent named %q; choose among %s", name, strings.Join(known, ", ")))
	}
}

// resolveGroup returns the id of the only group with this name or id.
func resolveGroup(ctx context.Context, c *client.Client, name string) (string, error) {
	list, err := c.Groups(ctx)
	if err != nil {
		return "", err
	}
	var id string
	var names, matches []string
	for _, g := range list.Groups {
		names = append(names, strconv.Quote(g.Name))
		if g.ID == name || strings.EqualFold(g.Name, name) {
			id, matches = g.ID, append(matches, fmt.Sprintf("%s in %q", g.ID, g.Directory))
		}
	}
	switch {
	case len(matches) == 1:
		return id, nil
	case len(matches) > 1:
		return "", fmt.Errorf("several folders have a group named %q; give the id of one: %s", name, strings.Join(matches, ", "))
	case len(names) == 0:
		return "", fmt.Errorf("no group is named %q; create one in the dashboard, from a session's Organise button", name)
	default:
		slices.Sort(names)
		return "", fmt.Errorf("no group is named %q; choose among %s", name, strings.Join(slices.Compact(names), ", "))
	}
}

func (a *app) printHistory(page wire.SessionPage) {
	all := slices.Concat(page.Running, page.Sessions)
	if len(all) == 0 {
		printf(a.Stdout, "No sessions found.\n")
		return
	}
	machine, heading := machineLabels(all, func(s wire.Session) string { return s.Machine }), ""
	if machine(all[0]) != "" {
		heading = "MACHINE"
	}
	rows := [][]string{{"ID", "LAST ACTIVE", heading, "AGENT", "PROJECT", "TITLE"}}
	for _, s := range all {
		when := moment(s.LastSeen).Format(client.MinuteLayout)
		if s.Connected {
			when = "running"
		}
		title := cmp.Or(s.Title, untitled)
		if s.Pinned {
			title = "[pinned] " + title
		}
		rows = append(rows, []string{
			shortID(s.ID), when, machine(s), clientLabel(client.OrEmpty(s.Client)), sessionProject(&s), title,
		})
	}
	a.table(rows)
	a.printNext(page.Next)
}
