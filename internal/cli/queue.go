package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func (a *app) queueCommand() *cobra.Command {
	cmd := reader(a, &cobra.Command{
		Use:     "queue ID",
		Short:   "List, send or remove a session's queued prompts",
		Long:    "List a session's queued prompts. One that waits goes when the turn ends, or at its time; one that is held goes only if you send it.",
		Example: "  whowaits queue 21a2891a",
		Args:    takes("ID"),
	}, func(ctx context.Context, _ *client.Client, args []string) (wire.Queue, error) {
		c, id, err := a.findToSteer(ctx, args[0])
		if err != nil {
			return wire.Queue{}, err
		}
		return c.Queue(ctx, id)
	}, a.printQueue)
	cmd.AddCommand(
		a.itemCommand("send", "Send a held prompt, now or when the turn ends", func(ctx context.Context, c *client.Client, id string, item wire.QueueItem) error {
			act, err := c.SendQueued(ctx, id, item.ID)
			if err != nil {
				return err
			}
			return a.printAct(act, false)
		}),
		a.itemCommand("remove", "Discard a queued prompt", func(ctx context.Context, c *client.Client, id string, item wire.QueueItem) error {
			err := c.RemoveQueued(ctx, id, item.ID)
			if err == nil {
				printf(a.Stdout, "Removed: %s\n", session.Excerpt(oneLine(item.Text), session.SummaryLength))
			}
			return err
		}))
	return cmd
}

// itemCommand returns a command that acts on the only queued prompt whose id begins with ITEM.
func (a *app) itemCommand(name, short string, act func(context.Context, *client.Client, string, wire.QueueItem) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " ID ITEM", Short: short, Example: "  whowaits queue " + name + " 21a2891a 9f3c07d2", Args: takes("ID", "ITEM"),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, id, err := a.findToSteer(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			queue, err := c.Queue(cmd.Context(), id)
			if err != nil {
				return err
			}
			matches := slices.DeleteFunc(queue.Items, func(item wire.QueueItem) bool { return args[1] == "" || !strings.HasPrefix(item.ID, args[1]) })
			switch len(matches) {
			case 0:
				return fmt.Errorf("no queued prompt has the id %q; it may have been sent", args[1])
			case 1:
				return act(cmd.Context(), c, id, matches[0])
			default:
				return fmt.Errorf("several queued prompts begin with %q; give more of the id", args[1])
			}
		},
	}
}

// itemLabel returns as much of a queued prompt's id as a person needs.
func itemLabel(id string) string {
	label, _, _ := strings.Cut(id, "-")
	return oneLine(label)
}

func (a *app) printQueue(queue wire.Queue) {
	if len(queue.Items) == 0 {
		printf(a.Stdout, "Nothing is queued.\n")
	}
	for _, item := range queue.Items {
		state := "waits for the turn to end"
		if item.Held {
			state = "held. " + item.Problem
		} else if item.NotBefore != 0 {
			state = "goes at " + moment(item.NotBefore).Format("2006-01-02 15:04")
		}
		printf(a.Stdout, "%s  %s\n  %s\n", itemLabel(item.ID), oneLine(client.JoinKnown(": ", item.Device, state)),
			strings.ReplaceAll(reveal(item.Text), "\n", "\n  "))
	}
}
