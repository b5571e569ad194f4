package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

func (a *app) pruneCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "List the sessions that a setting hides, or destroy them now",
		Long: "List the sessions that retention_days or exclude hides, or destroy them now.\n\n" +
			"What a changed setting covers is hidden for 7 days, and then destroyed. Until then,\n" +
			"undoing the setting and restarting brings it back. The agents' own files are never touched.",
		Example: "  whowaits prune\n  whowaits prune --yes",
		Args:    takes(),
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "destroy them, with their originals; this cannot be undone")
	return reader(a, cmd, func(ctx context.Context, c *client.Client, _ []string) (wire.HiddenList, error) {
		if yes {
			return prune(ctx, c)
		}
		return c.Hidden(ctx)
	}, func(list wire.HiddenList) { a.printHidden(list.Sessions, yes) })
}

// prune returns once the originals are removed too.
func prune(ctx context.Context, c *client.Client) (wire.HiddenList, error) {
	destroyed, err := c.PruneHidden(ctx)
	if err != nil {
		return destroyed, err
	}
	// The daemon records removals in batches, so a minute without progress is a fault.
	for moved := time.Now(); destroyed.Removing > 0; {
		sys.Sleep(ctx, progressStep) // once ctx has ended, the next call fails
		now, err := c.Hidden(ctx)
		if err != nil || time.Since(moved) > client.Timeout {
			return destroyed, fmt.Errorf("the hidden sessions are destroyed, but the daemon has yet to remove the originals of %d; "+
				"it goes on trying, and its log names any fault", destroyed.Removing)
		}
		if now.Removing < destroyed.Removing {
			moved = time.Now()
		}
		destroyed.Removing = now.Removing
	}
	return destroyed, nil
}

func (a *app) printHidden(hidden []wire.HiddenSession, destroyed bool) {
	if len(hidden) == 0 {
		printf(a.Stdout, "No session is hidden.\n")
		return
	}

	rows := [][]string{{"ID", "LAST ACTIVE", "HIDDEN BY", "UNTIL", "TRANSCRIPT", "AGENT", "PROJECT", "TITLE"}}
	onlyCopies, first := 0, hidden[0].DestroyAt
	for _, h := range hidden {
		transcript := "exists"
		first = min(first, h.DestroyAt)
		if h.OnlyCopy {
			transcript = "GONE"
			onlyCopies++
		}
		rows = append(rows, []string{
			shortID(h.ID), moment(h.LastSeen).Format(time.DateOnly), client.JoinKnown(" ", h.Setting, h.Folder), moment(h.DestroyAt).Format(time.DateOnly), transcript,
			clientLabel(h.Client), projectLabel(h.Directory, ""), cmp.Or(h.Title, untitled),
		})
	}
	sum := session.Plural(len(hidden), "hidden session")
	if onlyCopies > 0 {
		sum += fmt.Sprintf(", %d with no other copy", onlyCopies)
	}
	if destroyed {
		printf(a.Stdout, "Destroyed %s.\n", sum)
		return
	}
	a.table(rows)
	printf(a.Stdout, "\n%s, to be destroyed from %s.\n", sum, moment(first).Format(client.MinuteLayout))
	printf(a.Stdout, "To bring them back, undo the setting and restart whowaits. To destroy them now: whowaits prune --yes\n")
}
