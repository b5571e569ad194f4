package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"whowaits/internal/daemon"
	"whowaits/internal/fleet"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/sys/datadir"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Copy this computer's history into the shared database",
		Long: "Copy this computer's history into the shared PostgreSQL database: conversations, the timeline,\n" +
			"pins, groups and figures. Stop this computer's daemon first; the others may run. Its history is only read.\n" +
			"Run it again to go on after an interruption: nothing is copied twice.",
		Example: "  WHOWAITS_DB=postgres://me:secret@db.example/whowaits whowaits import",
		Args:    takes(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.importHistory(cmd.Context()) },
	}
	for _, name := range []string{"db", "machine"} {
		cmd.Flags().AddFlag(a.settings.ServeFlags().Lookup(name))
	}
	return cmd
}

func (a *app) importHistory(ctx context.Context) error {
	if !store.IsURL(a.settings.DB) {
		return errors.New("set WHOWAITS_DB or --db to the shared database's URL, which begins with postgres://")
	}
	dir := datadir.Dir(a.settings.Data)
	if err := needHistory(dir); err != nil {
		return err
	}
	release, err := claimFor("import", dir)
	if err != nil {
		return err
	}
	defer release()
	machine, err := daemon.ThisMachine(dir, a.settings)
	if err != nil {
		return err
	}
	shared, err := store.Open(ctx, a.settings.DB, machine)
	if err != nil {
		return err
	}
	reported := time.Now()
	n, err := shared.Import(ctx, dir.Database(), func(n store.Imported) {
		if time.Since(reported) >= 2*time.Second {
			reported = time.Now()
			printf(a.Stdout, "Importing sessions: %d of %d\n", n.Copied+n.Present+n.KeptOut, n.Total)
		}
	})
	if err := errors.Join(err, shared.Close()); err != nil {
		if n.Copied > 0 {
			printf(a.Stdout, "Copied %s so far. Run this again to go on.\n", session.Plural(n.Copied, "session"))
		}
		return err
	}
	printf(a.Stdout, "Copied %s as %q; %d already there, %d deleted or kept out.\n", session.Plural(n.Copied, "session"), machine.Name, n.Present, n.KeptOut)
	config, err := store.PostgresConfig(a.settings.DB)
	if err == nil {
		err = fleet.Refresh(ctx, config)
	}
	if err != nil {
		return fmt.Errorf("tell the running daemons: %w", err)
	}
	return nil
}
