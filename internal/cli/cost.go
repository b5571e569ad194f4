package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/history/export"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

var groupings = []string{"day", "week", "month", "project", "model", "session"}

// sessionsInATable is how many sessions a table has, unless --limit says otherwise.
const sessionsInATable = 30

func (a *app) usageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:        "usage",
		SuggestFor: []string{"cost", "tokens", "stats"},
		Short:      "Print tokens and their estimated cost",
		Long: "Print tokens, and an estimate of their cost at API prices, over all time or some days. Days are those\n" +
			"of your time zone, weeks begin on Monday, and a session includes its subagents.",
		Example: "  whowaits usage\n  whowaits usage --by model --from 2026-03-01 --to 2026-03-31\n  whowaits usage --by session --project . --csv",
		Args:    takes(),
	}
	filters := map[string]*string{}
	for name, usage := range map[string]string{
		"client":  clientUsage(),
		"project": "only this project, or the sessions in this `FOLDER`: a path, a name, or . for this one",
		"model":   "only the model with this `NAME`",
		"machine": "only the machine with this `NAME` or id",
		"from":    "only from this `DAY` on, such as 2026-03-01",
		"to":      "only up to and with this `DAY`",
	} {
		filters[name] = cmd.Flags().String(name, "", usage)
	}
	by := cmd.Flags().String("by", "day", "make a row of each `KIND`: "+strings.Join(groupings, ", "))
	limit := cmd.Flags().IntP("limit", "n", 0, fmt.Sprintf("print the latest or costliest `N` rows, or all with 0; a table of sessions has %d", sessionsInATable))
	asJSON, asCSV := cmd.Flags().Bool("json", false, "print JSON"), cmd.Flags().Bool("csv", false, "print CSV")
	_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(groupings, cobra.ShellCompDirectiveNoFileComp))
	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case !slices.Contains(groupings, *by):
			return usageError{cmd, fmt.Errorf("--by takes %s, not %q", strings.Join(groupings, ", "), *by)}
		case *limit < 0:
			return usageError{cmd, errors.New("--limit must not be negative")}
		case *asJSON && *asCSV:
			return usageError{cmd, errors.New("give --json or --csv, not both")}
		}
		return nil
	}
	cmd.RunE = a.withDaemon(func(ctx context.Context, c *client.Client, _ []string) error {
		project, err := projectQuery(*filters["project"])
		if err != nil {
			return err
		}
		query := url.Values{"by": {*by}, "limit": {strconv.Itoa(*limit)}}
		for name, value := range filters {
			query.Set(name, *value)
		}
		query.Set("project", project)
		if zone, err := time.LoadLocation(strings.TrimPrefix(a.Getenv("TZ"), ":")); err == nil && a.Getenv("TZ") != "" {
			query.Set("tz", zone.String())
		}
		if *asCSV {
			query.Set("format", "csv")
		}
		if *asJSON || *asCSV {
			return a.copyUsage(ctx, c, query)
		}
		if *by == "session" && !cmd.Flags().Changed("limit") {
			query.Set("limit", strconv.Itoa(sessionsInATable))
		}
		usage, err := c.Usage(ctx, query)
		if err == nil {
			a.printUsage(&usage)
		}
		return err
	})
	return cmd
}

// copyUsage passes the daemon's answer on as it comes. It has no control characters.
func (a *app) copyUsage(ctx context.Context, c *client.Client, query url.Values) error {
	file, err := c.UsageFile(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = io.Copy(a.Stdout, file)
	return err
}

func (a *app) printUsage(u *wire.Usage) {
	if len(u.Rows) == 0 {
		printf(a.Stdout, "No tokens found.\n")
		return
	}
	rows := [][]string{{strings.ToUpper(u.By), "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "COST", "UNPRICED", ""}}
	if u.By == "session" {
		rows[0][7] = "TITLE"
	}
	if u.Total.UnpricedTokens == 0 {
		rows[0][6] = ""
	}
	for _, r := range u.Rows {
		name, more := cmp.Or(r.Key, "(unknown)"), ""
		switch u.By {
		case "session":
			name, more = shortID(r.Key), client.JoinKnown(": ", projectLabel(r.Project, ""), cmp.Or(r.Title, untitled))
		case "project":
			name, more = projectLabel(name, ""), r.Key
		}
		rows = append(rows, usageCells(name, &r.Used, more))
	}
	if u.Rest != nil {
		rows = append(rows, usageCells(export.Count(int64(u.Rest.Rows))+" more", &u.Rest.Used, ""))
	}
	rows = append(rows, usageCells("Total", &u.Total, ""))
	a.table(rows, 1, 2, 3, 4, 5, 6)
	printf(a.Stdout, "\nCost is an estimate at API prices.\n")
	if n := u.Total.UnpricedTokens; n > 0 {
		printf(a.Stdout, "It leaves out %s tokens of models with no known price, which --by model names.\n", export.Count(n))
	}
	if u.Rest != nil {
		printf(a.Stdout, "For all %s, add: --limit 0\n", session.Plural(len(u.Rows)+u.Rest.Rows, u.By))
	}
}

func usageCells(name string, u *wire.Used, last string) []string {
	cost, unpriced := "unknown", ""
	if u.CostUSD != nil {
		cost = export.Dollars(*u.CostUSD)
	}
	if u.UnpricedTokens > 0 {
		unpriced = export.Count(u.UnpricedTokens)
	}
	t := u.Tokens
	return []string{name, export.Count(t.Input), export.Count(t.Output), export.Count(t.CacheRead), export.Count(t.CacheWrite), cost, unpriced, last}
}
