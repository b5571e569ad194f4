package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
)

func (a *app) seenCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:        "seen ID...",
		SuggestFor: []string{"read", "mark", "clear"},
		Short:      "Mark results as looked at, which takes them out of Finished",
		Example:    "  whowaits seen 21a2891a 7c04be11\n  whowaits seen --all",
		Args: func(cmd *cobra.Command, args []string) error {
			if all == (len(args) > 0) {
				return usageError{cmd, errors.New("give either IDs or --all")}
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.markSeen(cmd.Context(), args) },
	}
	cmd.Flags().BoolVar(&all, "all", false, "mark every result that is not snoozed")
	return cmd
}

// markSeen marks the results of the sessions named, or all if none is. A mistake in any id marks nothing.
func (a *app) markSeen(ctx context.Context, named []string) error {
	c, err := a.connect()
	if err != nil {
		return err
	}
	var ids []string
	for _, name := range named {
		_, id, err := a.findToSteer(ctx, name)
		if err != nil {
			return err
		}
		ids = append(ids, id)
	}
	view, err := c.Live(ctx)
	if err != nil {
		return err
	}
	marked := 0
	var failures []error
	for _, row := range view.Sessions {
		finished := row.Status == "done"
		if !slices.Contains(ids, row.ID) && (len(ids) > 0 || !finished || row.SnoozedUntil != 0) {
			continue
		}
		if err := c.MarkSeen(ctx, row.ID); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", shortID(row.ID), err))
		} else if finished {
			marked++
		}
	}
	switch {
	case marked > 0:
		printf(a.Stdout, "Marked %d as seen.\n", marked)
	case failures == nil:
		printf(a.Stdout, "There was no result to mark.\n")
	}
	return errors.Join(failures...)
}
