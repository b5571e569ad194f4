package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/spf13/cobra"

	"whowaits/internal/auth"
	"whowaits/internal/client"
	"whowaits/internal/server/wire"
)

func (a *app) watchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:        "watch",
		SuggestFor: []string{"inbox", "top", "tui", "follow"},
		Short:      "Go through all that waits, full screen and live",
		Long: "Show the inbox full screen and live, to answer, reply and stop from the keyboard; ? lists the keys.\n" +
			"With --json, or into a pipe, prints a line for each live session and then one for each change.\n" +
			"It carries on when the daemon restarts.",
		Example: "  whowaits watch\n  whowaits watch | grep blocked\n  whowaits watch --json",
		Args:    takes(),
	}
	asJSON := cmd.Flags().Bool("json", false, "print a line of JSON for each change")
	cmd.RunE = a.withDaemon(func(ctx context.Context, c *client.Client, _ []string) error {
		if _, err := c.Me(ctx); err != nil {
			return err
		}
		c.Close()
		if *asJSON || !isTerminal(a.Stdin) || !isTerminal(a.Stdout) || a.Getenv("TERM") == "dumb" {
			return a.printChangesOfStatus(ctx, *asJSON)
		}
		return a.showInbox(ctx)
	})
	return cmd
}

// liveUpdate is a live view and the daemon that it came from, or else why there is none.
type liveUpdate struct {
	view   wire.LiveView
	daemon *client.Client
	mayAct bool
	err    error
}

// followDaemon reports each live view until ctx ends. It finds a daemon that restarts, on any address.
func (a *app) followDaemon(ctx context.Context, report func(liveUpdate)) {
	const retry = 300 * time.Millisecond
	for ctx.Err() == nil {
		if err := a.followOnce(ctx, report); ctx.Err() == nil {
			report(liveUpdate{err: err})
		}
		select {
		case <-ctx.Done():
		case <-time.After(retry):
		}
	}
}

func (a *app) followOnce(ctx context.Context, report func(liveUpdate)) error {
	c, err := a.connect()
	if err != nil {
		return err
	}
	defer c.Close()
	me, err := c.Me(ctx)
	if err != nil {
		return err
	}
	for view, err := range c.Follow(ctx) {
		if err != nil {
			return err
		}
		report(liveUpdate{view: view, daemon: c, mayAct: auth.Role(me.Role).Allows(auth.Operator)})
	}
	return nil
}

func (a *app) showInbox(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	options := []tea.ProgramOption{tea.WithInput(a.Stdin), tea.WithOutput(a.Stdout), tea.WithoutSignalHandler()}
	if a.Getenv("NO_COLOR") != "" { // the library heeds only a value that means true
		options = append(options, tea.WithColorProfile(colorprofile.ASCII))
	}
	program := tea.NewProgram(newInbox(ctx, time.Now), options...)
	context.AfterFunc(ctx, program.Quit)
	go a.followDaemon(ctx, func(update liveUpdate) { program.Send(update) })
	_, err := program.Run()
	return err
}

// statusChange is a live row at a change. Its status may also be "gone".
type statusChange struct {
	TS   float64 `json:"ts"`
	From string  `json:"from,omitempty"` // absent when the row is first seen
	wire.Live
}

// changesOfStatus compares a view with the rows that were known, and brings those up to date.
func changesOfStatus(known map[string]wire.Live, view wire.LiveView) (changes []statusChange) {
	gone := maps.Clone(known)
	for _, row := range view.Sessions {
		before := known[row.ID]
		// A whole turn may have passed while the daemon was out of reach.
		newResult := row.Status == "done" && before.UpdatedAt != 0 && row.UpdatedAt > before.UpdatedAt
		if row.Status != before.Status || askID(&row) != askID(&before) || row.SnoozedUntil != before.SnoozedUntil || newResult {
			changes = append(changes, statusChange{view.Now, before.Status, row})
		}
		known[row.ID] = row
		delete(gone, row.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(gone)) {
		was := gone[id]
		changes = append(changes, statusChange{view.Now, was.Status, wire.Live{
			ID: id, Client: was.Client, Machine: was.Machine, MachineID: was.MachineID, Title: was.Title,
			Directory: was.Directory, Project: was.Project, Branch: was.Branch, Status: "gone", Can: was.Can[:0],
		}})
		delete(known, id)
	}
	return changes
}

func askID(row *wire.Live) string {
	if row.Ask == nil {
		return ""
	}
	return row.Ask.ID
}

func (a *app) printChangesOfStatus(ctx context.Context, asJSON bool) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var failure error
	known, lost := map[string]wire.Live{}, false
	a.followDaemon(ctx, func(update liveUpdate) {
		if update.err != nil && !lost {
			a.complain(update.err.Error() + "; waiting for it to return")
		}
		lost = update.err != nil
		if lost {
			return
		}
		for _, change := range changesOfStatus(known, update.view) {
			if _, err := io.WriteString(a.Stdout, change.line(asJSON, update.view.Fleet != nil)+"\n"); err != nil {
				failure = err
				stop()
			}
		}
	})
	return failure
}

func (c *statusChange) line(asJSON, withMachine bool) string {
	if asJSON {
		encoded, _ := json.Marshal(c) // it was decoded from JSON
		return c1Escaper.Replace(string(encoded))
	}
	cells := []string{
		moment(c.TS).Format(time.DateTime), shortID(c.ID), c.Status, clientLabel(c.Client), placeLabel(&c.Live, withMachine),
		cmp.Or(c.Title, untitled), snoozeLabel(&c.Live, c.TS), nowDetail(&c.Live, c.TS),
	}
	for i := range cells {
		cells[i] = oneLine(cells[i])
	}
	return client.JoinKnown("  ", cells...)
}
