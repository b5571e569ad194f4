package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func (a *app) nowCommand() *cobra.Command {
	return reader(a, &cobra.Command{
		Use:   "whowaits",
		Short: "See which coding agents are waiting on you",
		Long:  "See which coding agents are waiting on you.\n\nWith no command, prints who waits, longest first.",
		Example: "  whowaits serve --demo   # look around, with simulated agents\n" +
			"  whowaits serve          # watch your own\n" +
			"  whowaits                # who waits, in another terminal\n" +
			"  whowaits --json",
		Args: takes(),
	}, func(ctx context.Context, c *client.Client, _ []string) (wire.LiveView, error) {
		return c.Live(ctx)
	}, a.printNow)
}

var headings = map[string]string{
	"blocked": "NEEDS YOU", "done": "FINISHED", "working": "WORKING", "idle": "IDLE", "unknown": "STATUS UNKNOWN",
}

func (a *app) printNow(view wire.LiveView) {
	if view.Fleet != nil {
		defer a.printFleet(view.Fleet)
	}
	nobody := "Nobody is waiting on you."
	if unseen := client.OutOfSight(view.Fleet); unseen != "" {
		nobody = "Somebody may be waiting on you: " + oneLine(unseen) + "."
	} else if len(view.Sessions) == 0 {
		printf(a.Stdout, "Nobody is waiting on you, and no agent is running.\nIf one is, \"whowaits doctor\" says why it does not show.\n")
		return
	}
	var rows [][]string
	var remedies []string
	if len(view.Sessions) == 0 || view.Sessions[0].Status != "blocked" {
		rows = append(rows, []string{nobody})
	}
	for i, s := range view.Sessions {
		if i == 0 || s.Status != view.Sessions[i-1].Status {
			if len(rows) > 0 {
				rows = append(rows, []string{""})
			}
			rows = append(rows, []string{headings[s.Status]})
		}
		waited := ""
		if s.Since != 0 {
			waited = duration(moment(view.Now).Sub(moment(s.Since)))
		} else if s.WatchedSince != 0 && s.Status != "done" {
			waited = "at least " + duration(moment(view.Now).Sub(moment(s.WatchedSince)))
		}
		where := projectLabel(cmp.Or(s.Project, s.Directory), s.Branch)
		if view.Fleet != nil {
			where = client.JoinKnown(": ", s.Machine, where)
		}
		rows = append(rows, []string{shortID(s.ID), waited, clientLabel(s.Client), where, cmp.Or(s.Title, untitled)})
		if detail := client.JoinKnown(" ", nowDetail(&s, view.Now), whereToAnswer(&s)); detail != "" {
			rows = append(rows, []string{"", "", "", "", "↳ " + detail})
		}
		if remedy := s.WhyNot[session.CanAnswer]; strings.Contains(remedy, "`whowaits ") && !slices.Contains(remedies, remedy) {
			remedies = append(remedies, remedy)
		}
	}
	a.table(rows)
	for _, remedy := range remedies {
		printf(a.Stdout, "\n%s\n", oneLine(remedy))
	}
}

// printFleet says what the view cannot know, and what is wrong with a machine.
func (a *app) printFleet(fleet *wire.Fleet) {
	if fleet.Outage != "" {
		printf(a.Stdout, "\nOnly this machine's status is known: %s\n", oneLine(fleet.Outage))
		return
	}
	var away []string
	for _, m := range fleet.Machines {
		if !m.Reachable {
			away = append(away, m.Name)
		} else if m.Problem != "" {
			printf(a.Stdout, "\n%s: %s\n", oneLine(m.Name), oneLine(m.Problem))
		}
	}
	if len(away) > 0 {
		printf(a.Stdout, "\nUnreachable: %s\n", oneLine(strings.Join(away, ", ")))
	}
}

var reasons = map[string]string{
	"permission": "asks for permission", "question": "asks a question", "dialog": "has a dialog open",
}

func nowDetail(s *wire.Live, now float64) string {
	switch {
	case s.Ask != nil:
		return client.AskLine(s.Ask)
	case s.Status == "blocked":
		return reasons[s.Reason]
	case s.Status == "done":
		return client.JoinKnown(": ", client.JoinKnown(", ", failure(s, now), client.TurnLine(s.LastTurn)), s.LastWords)
	case s.Status == "idle" && s.ResetAt > now:
		return failure(s, now)
	default:
		return cmp.Or(s.Hint, s.Doing)
	}
}

// failure returns "" unless the last turn ended badly.
func failure(s *wire.Live, now float64) string {
	switch {
	case s.Outcome == "error":
		return "failed"
	case s.Outcome == "vanished":
		return client.MidTurn(s.Since == 0)
	case s.Outcome != "rate_limited":
		return ""
	case s.ResetAt == 0:
		return "hit a rate limit"
	case s.ResetAt <= now:
		return "hit a rate limit, which has reset"
	default:
		return "hit a rate limit, which resets in " + duration(moment(s.ResetAt).Sub(moment(now)))
	}
}

var terminals = map[string]string{"herdr": "Herdr pane"}

func whereToAnswer(s *wire.Live) string {
	if s.Status != "blocked" || s.Terminal == nil {
		return ""
	}
	return "(" + cmp.Or(terminals[s.Terminal.Kind], s.Terminal.Kind) + " " + s.Terminal.Target + ")"
}
