package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
)

// timelinePage is a page of entries, with what went unwatched in the same time. Its JSON is the page's alone.
type timelinePage struct {
	wire.TimelinePage
	unwatched wire.Gaps
}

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
	return reader(a, cmd, func(ctx context.Context, c *client.Client, _ []string) (out timelinePage, err error) {
		query := page.query()
		if id != "" {
			found, err := c.Resolve(ctx, id)
			if err != nil {
				return out, err
			}
			query.Set("session_id", found.ID)
		}
		out.TimelinePage, err = c.Timeline(ctx, query)
		if err != nil {
			return out, err
		}
		stretch := maps.Clone(query)
		stretch.Del("limit")
		stretch.Del("before")
		if out.Next != nil {
			since, _, _ := strings.Cut(*out.Next, "|")
			stretch.Set("since", since)
		}
		out.unwatched, err = c.Gaps(ctx, stretch)
		before, _, _ := strings.Cut(query.Get("before"), "|")
		if at, notTime := strconv.ParseFloat(before, 64); notTime == nil {
			out.dropFrom(at)
		}
		return out, err
	}, a.printTimeline)
}

// dropFrom leaves out what a newer page has shown.
func (p *timelinePage) dropFrom(at float64) {
	u := &p.unwatched
	u.Gaps = slices.DeleteFunc(u.Gaps, func(g wire.Gap) bool { return g.Ended >= at })
	u.Spans = slices.DeleteFunc(u.Spans, func(s wire.PartialSpan) bool { return s.Cut && max(s.Ended, s.GoneAt) >= at })
}

// timelineLine is an entry, a gap or a span that a gap cut.
type timelineLine struct {
	at                                     float64
	id, machine, client, status, was, what string
}

var gapCauses = map[string]string{"stopped": "whowaits was stopped", "crashed": "whowaits was killed or crashed", "asleep": "asleep or suspended"}

func (p *timelinePage) lines() (lines []timelineLine) {
	what := func(at wire.Location, directory, title string) string {
		return client.JoinKnown(": ", projectLabel(cmp.Or(at.Project, directory), at.Branch), cmp.Or(title, untitled))
	}
	atLeast := func(s *wire.PartialSpan) string { return " at least " + duration(moment(s.Ended).Sub(moment(s.Began))) }
	spans := p.unwatched.Spans
	for _, e := range p.Entries {
		line := timelineLine{e.TS, e.SessionID, e.Machine, e.Client, e.To, "first seen", what(e.Location, e.Directory, e.Title)}
		if e.From != "" {
			line.was = "was " + e.From
		}
		partial := slices.IndexFunc(spans, func(s wire.PartialSpan) bool {
			return !s.Cut && s.SessionID == e.SessionID && s.Ended == e.TS && s.Status == e.From
		})
		if e.PrevMS != nil {
			line.was += " " + duration(time.Duration(*e.PrevMS)*time.Millisecond)
		} else if partial >= 0 {
			line.was += atLeast(&spans[partial])
		}
		if why := cmp.Or(e.Reason, e.Outcome); why == "vanished" {
			line.status += " (in mid-turn)"
		} else if why != "" && why != "completed" {
			line.status += " (" + why + ")"
		}
		lines = append(lines, line)
	}
	for _, s := range spans {
		line := timelineLine{s.Ended, s.SessionID, s.Machine, s.Client, "last watched", "", what(s.Location, s.Directory, s.Title)}
		if s.GoneAt != 0 {
			line.at, line.status = s.GoneAt, "gone when watching resumed"
		}
		if s.Status == "working" || s.Status == "blocked" {
			line.was = "was " + s.Status + atLeast(&s)
		}
		if s.Cut && (s.GoneAt != 0 || line.was != "") {
			lines = append(lines, line)
		}
	}
	for _, g := range p.unwatched.Gaps {
		lines = append(lines, timelineLine{
			at: g.Ended, machine: g.Machine, status: "watching resumed", was: "unwatched " + duration(moment(g.Ended).Sub(moment(g.Began))), what: gapCauses[g.Cause],
		})
	}
	slices.SortStableFunc(lines, func(a, b timelineLine) int { return cmp.Compare(b.at, a.at) })
	return lines
}

func (a *app) printTimeline(page timelinePage) {
	lines := page.lines()
	if len(lines) == len(page.unwatched.Gaps) {
		printf(a.Stdout, "No change of status has been recorded yet.\n")
		return
	}
	var rows [][]string
	day, machine := "", machineLabels(lines, func(l timelineLine) string { return l.machine })
	for _, l := range lines {
		at := moment(l.at)
		if today := at.Format("Monday 2 January 2006"); today != day {
			day, rows = today, append(rows, []string{today})
		}
		rows = append(rows, []string{at.Format(time.TimeOnly), shortID(l.id), machine(l), clientLabel(l.client), l.status, l.was, l.what})
	}
	a.table(rows)
	a.printNext(page.Next)
}
