package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/control/terminal/tmux"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func (a *app) nextCommand() *cobra.Command {
	return &cobra.Command{
		Use:        "next",
		SuggestFor: []string{"goto", "focus", "jump"},
		Short:      "Go to the tmux or Herdr pane that has waited longest",
		Long: "Go to the tmux or Herdr pane that has waited longest: blocked sessions first, then finished ones,\n" +
			"which this marks as seen. From one of those panes it goes to the one after. Outside tmux it attaches.\n\n" +
			"For a key, put this in ~/.tmux.conf:\n\n" +
			`  bind-key g run-shell 'm=$(whowaits next 2>&1); [ -z "$m" ] || tmux display-message "$m"'`,
		Example: "  whowaits next",
		Args:    takes(),
		RunE:    a.withDaemon(func(ctx context.Context, c *client.Client, _ []string) error { return a.goToNext(ctx, c) }),
	}
}

// goToNext prints nothing once it has moved, and never an agent's text: a key hands its output to tmux as a format.
func (a *app) goToNext(ctx context.Context, c *client.Client) error {
	view, err := c.Live(ctx)
	if err != nil {
		return err
	}
	waiting := slices.DeleteFunc(view.Sessions, func(row wire.Live) bool {
		return row.Status != "blocked" && row.Status != "done" || row.SnoozedUntil != 0
	})
	inReach := slices.DeleteFunc(slices.Clone(waiting), func(row wire.Live) bool {
		return !slices.Contains(row.Can, session.CanFocus) || !isLocal(view.Fleet, row.MachineID)
	})
	switch {
	case len(waiting) == 0 && client.OutOfSight(view.Fleet) != "":
		printf(a.Stdout, "Nobody is waiting on you here, but another machine is out of sight.\n")
		return nil
	case len(waiting) == 0:
		printf(a.Stdout, "Nobody is waiting on you.\n")
		return nil
	case len(inReach) == 0:
		return fmt.Errorf(`%d waiting, but in no tmux or Herdr pane of this machine; "whowaits" lists them`, len(waiting))
	}
	here := slices.IndexFunc(inReach, func(row wire.Live) bool { return a.isShown(ctx, paneOf(&row)) })
	if here >= 0 && inReach[here].Status == "done" {
		if err := c.MarkSeen(ctx, inReach[here].ID); err != nil {
			return err
		}
	}
	if here >= 0 && len(inReach) == 1 {
		printf(a.Stdout, "No other pane is waiting on you.\n")
		return nil
	}
	return a.goTo(ctx, c, &inReach[(here+1)%len(inReach)])
}

func isLocal(fleet *wire.Fleet, machineID string) bool {
	return fleet == nil || !slices.ContainsFunc(fleet.Machines, func(m wire.Machine) bool { return m.ID == machineID && !m.Local })
}

// paneOf returns the zero Terminal for a row in no pane.
func paneOf(row *wire.Live) session.Terminal {
	if row.Terminal == nil {
		return session.Terminal{}
	}
	return session.Terminal{Kind: row.Terminal.Kind, Target: row.Terminal.Target, Socket: row.Terminal.Socket}
}

// isShown reports whether the user is in a pane already.
func (a *app) isShown(ctx context.Context, pane session.Terminal) bool {
	if pane.Kind != session.Tmux {
		return pane == session.TerminalOf(a.Getenv)
	}
	return !a.canAttach() && tmux.UserOf(pane, a.Getenv).Sees(ctx)
}

// canAttach reports whether we run in a terminal that tmux could take over.
func (a *app) canAttach() bool {
	return a.Getenv("TMUX") == "" && a.Stdin == os.Stdin && terminalWidth(os.Stdin) > 0 && terminalWidth(a.Stdout) > 0
}

// goTo moves the caller's own tmux client, which the daemon cannot tell from any other.
func (a *app) goTo(ctx context.Context, c *client.Client, row *wire.Live) error {
	pane := paneOf(row)
	if pane.Kind != session.Tmux {
		return c.Focus(ctx, row.ID) // Herdr then reports the result as seen
	}
	arrived := func() error {
		if row.Status != "done" {
			return nil
		}
		return c.MarkSeen(ctx, row.ID)
	}
	user := tmux.UserOf(pane, a.Getenv)
	if a.canAttach() {
		return user.Attach(ctx, arrived)
	}
	if err := user.Switch(ctx); err != nil {
		return err
	}
	return arrived()
}
