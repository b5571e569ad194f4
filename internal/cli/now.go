package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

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
	"blocked": "NEEDS YOU", "done": "FINISHED", "working": "WORKING", "idle": "IDLE", "unknown": "STATUS UNKNOWN", snoozedSection: "SNOOZED",
}

const snoozedSection = "snoozed"

// sectionOf returns the part of the list that a row is in: its status, unless it is snoozed.
func sectionOf(s *wire.Live) string {
	if s.SnoozedUntil != 0 {
		return snoozedSection
	}
	return s.Status
}

func snoozedLast(rows []wire.Live) []wire.Live {
	var awake, snoozed []wire.Live
	for _, s := range rows {
		if s.SnoozedUntil == 0 {
			awake = append(awake, s)
		} else {
			snoozed = append(snoozed, s)
		}
	}
	return append(awake, snoozed...)
}

// snoozeLabel returns "" for a row that is awake.
func snoozeLabel(s *wire.Live, now float64) string {
	if s.SnoozedUntil == 0 {
		return ""
	}
	return "snoozed until " + clockLabel(moment(s.SnoozedUntil), moment(now))
}

// clockLabel writes a time, with its day unless that is today.
func clockLabel(at, now time.Time) string {
	if at.Format(time.DateOnly) == now.Format(time.DateOnly) {
		return at.Format("15:04")
	}
	return at.Format("Mon 2 Jan 15:04")
}

const lowerBound = "at least "

// waitLabel says how long a row has had its status, if that is known.
func waitLabel(s *wire.Live, now float64) string {
	if s.Since != 0 {
		return duration(moment(now).Sub(moment(s.Since)))
	} else if s.WatchedSince != 0 && s.Status != "done" {
		return lowerBound + duration(moment(now).Sub(moment(s.WatchedSince)))
	}
	return ""
}

func placeLabel(s *wire.Live, withMachine bool) string {
	place := projectLabel(cmp.Or(s.Project, s.Directory), s.Branch)
	if withMachine {
		return client.JoinKnown(": ", s.Machine, place)
	}
	return place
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
	list := snoozedLast(view.Sessions)
	if !slices.ContainsFunc(list, func(s wire.Live) bool { return s.Status == "blocked" }) {
		rows = append(rows, []string{nobody})
	}
	for i, s := range list {
		if i == 0 || sectionOf(&s) != sectionOf(&list[i-1]) {
			if len(rows) > 0 {
				rows = append(rows, []string{""})
			}
			rows = append(rows, []string{headings[sectionOf(&s)]})
		}
		rows = append(rows, []string{shortID(s.ID), waitLabel(&s, view.Now), clientLabel(s.Client), placeLabel(&s, view.Fleet != nil), cmp.Or(s.Title, untitled)})
		for _, detail := range detailLines(s, view.Now, terminalWidth(a.Stdout)) {
			rows = append(rows, []string{"", "↳ " + detail})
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

// detailLines returns what goes under a row, on a terminal of some width or, with zero, in a pipe.
// The end of a reply gets a line of its own where it would be cut.
func detailLines(s wire.Live, now float64, width int) []string {
	const indent = 12 // the id and the arrow
	line := func() string {
		return client.JoinKnown(": ", snoozeLabel(&s, now), client.JoinKnown(" ", nowDetail(&s, now), whereToAnswer(&s)))
	}
	ending := ""
	if width > 0 && s.Status == "done" && failure(&s, now) == "" && textWidth(line()) > width-indent {
		ending, s.LastWords = replyEnding(s.LastWords, width-indent), ""
	}
	return slices.DeleteFunc([]string{line(), ending}, func(text string) bool { return text == "" })
}

// replyEnding fits how a reply ended into a width, since that is where the agent's question is.
func replyEnding(words string, width int) string {
	words = oneLine(words)
	for letters := width; letters > 0 && textWidth(words) > width; letters-- { // some take two columns
		words = session.LastSentences(words, letters)
	}
	return words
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
		// Options that decide later asks are whole sentences, which would crowd out the others.
		brief := *s.Ask
		brief.Options = slices.DeleteFunc(slices.Clone(brief.Options), func(o wire.AskOption) bool { return o.Lasting })
		return client.AskLine(&brief)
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

func whereToAnswer(s *wire.Live) string {
	if s.Status != "blocked" || s.Terminal == nil {
		return ""
	}
	return "(" + session.Terminal{Kind: s.Terminal.Kind, Target: s.Terminal.Target}.Name() + ")"
}
