package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func (a *app) searchCommand() *cobra.Command {
	var page paging
	cmd := &cobra.Command{
		Use:        "search WORD...",
		SuggestFor: []string{"find", "grep"},
		Short:      "Find words in any conversation",
		Long: "Find words in prompts, replies, titles, tool input and tool output, the most recent session first.\n" +
			"All the words must be in one message. Letter case and accents do not matter, and the last word may\n" +
			`be a prefix. Double quotes make a phrase, and * a prefix: '"rounding err*" vat'.`,
		Example: "  whowaits search vat rounding\n  whowaits search src/cart.ts --kind tool_input --from 2026-03-01\n" +
			"  whowaits search --session 5d0a1960 -- --no-verify",
		Args: takesAtLeast("WORD"),
	}
	page.register(cmd)
	filters := map[string]*string{}
	for name, usage := range map[string]string{
		"client":  clientUsage(),
		"project": "only sessions whose project or folder is in this `FOLDER`: a path, a name, or . for this one",
		"branch":  "only sessions on the branch with this `NAME`",
		"kind":    "only these `KINDS` of text: title, prompt, reply, tool_input, tool_output",
		"from":    "only from this `DAY` on, such as 2026-03-01",
		"to":      "only up to and with this `DAY`",
	} {
		filters[name] = cmd.Flags().String(name, "", usage)
	}
	id := cmd.Flags().String("session", "", "every hit in the session with this `ID`")
	return reader(a, cmd, func(ctx context.Context, c *client.Client, args []string) (out wire.SearchPage, err error) {
		query := page.query()
		for name, value := range filters {
			query.Set(name, *value)
		}
		query.Set("q", strings.Join(args, " "))
		if zone, err := time.LoadLocation(a.Getenv("TZ")); err == nil && a.Getenv("TZ") != "" {
			query.Set("tz", zone.String())
		}
		project, err := projectQuery(query.Get("project"))
		if err != nil {
			return out, err
		}
		query.Set("project", project)
		if *id != "" {
			found, err := c.Resolve(ctx, *id)
			if err != nil {
				return out, err
			}
			query.Set("session_id", found.ID)
		}
		a.warnIfIndexing(ctx, c)
		return fetchHits(ctx, c, query, max(page.limit, 1))
	}, a.printHits)
}

// fetchHits goes on past short pages, until it has limit hits or all.
func fetchHits(ctx context.Context, c *client.Client, query url.Values, limit int) (wire.SearchPage, error) {
	out := wire.SearchPage{Results: []wire.Hit{}, Next: new(query.Get("before"))}
	for out.Next != nil && len(out.Results) < limit {
		query.Set("before", *out.Next)
		query.Set("limit", strconv.Itoa(limit-len(out.Results)))
		page, err := c.Search(ctx, query)
		if err != nil {
			return out, err
		}
		out.Results, out.Next = append(out.Results, page.Results...), page.Next
	}
	return out, nil
}

func (a *app) warnIfIndexing(ctx context.Context, c *client.Client) {
	if view, err := c.Live(ctx); err == nil && !view.Index.Complete {
		a.complain(fmt.Sprintf("%d of %d transcripts are read so far, so hits may be missing", view.Index.Done, view.Index.Total))
	}
}

func (a *app) printHits(page wire.SearchPage) {
	if len(page.Results) == 0 {
		printf(a.Stdout, "Nothing found.\n")
	}
	bold := terminalWidth(a.Stdout) > 0 && a.Getenv("NO_COLOR") == ""
	machine := machineLabels(page.Results, func(hit wire.Hit) string { return hit.Session.Machine })
	for i, hit := range page.Results {
		if s := &hit.Session; i == 0 || page.Results[i-1].SessionID != s.ID {
			if i > 0 {
				printf(a.Stdout, "\n")
			}
			printf(a.Stdout, "%s\n", oneLine(client.JoinKnown(" · ", usableID(s), moment(s.LastSeen).Format(client.MinuteLayout),
				machine(hit), clientLabel(client.OrEmpty(s.Client)), sessionProject(s), session.Excerpt(cmp.Or(s.Title, untitled), 60))))
		}
		var line strings.Builder
		for _, part := range hit.Parts {
			if text := plain(part.Text); part.Match && bold {
				line.WriteString(ansi.Style{}.Bold().Underline(true).Styled(text))
			} else {
				line.WriteString(text)
			}
		}
		printf(a.Stdout, "  %s: %s\n", oneLine(client.JoinKnown(" of ", strings.TrimPrefix(hit.Kind, "tool_"), hit.Tool)), &line)
	}
	a.printNext(page.Next)
}
