package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

func (a *app) reindexCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reindex [ID]",
		Short: "Read every session, or one, again from its originals",
		Long: "Read every session, or one with its subagents, again from the originals in the data folder.\n\n" +
			"The history stays usable meanwhile, and your edits and links to messages are kept.\n" +
			"Ctrl-C ends only the wait: the daemon goes on.",
		Example: "  whowaits reindex\n  whowaits reindex 5c1f09ab",
		Args:    func(cmd *cobra.Command, args []string) error { return takes()(cmd, args[min(len(args), 1):]) },
		RunE:    a.withDaemon(a.reindex),
	}
}

func (a *app) reindex(ctx context.Context, c *client.Client, ids []string) error {
	var request wire.ReindexRequest
	if len(ids) > 0 {
		s, err := c.Resolve(ctx, ids[0])
		if err != nil {
			return err
		}
		request.SessionID = s.ID
	}
	began := time.Now()
	// Even after Ctrl-C, wait to learn whether the daemon has begun, so that we can say so.
	asked, err := c.Reindex(context.WithoutCancel(ctx), request)
	if err != nil {
		return err
	}
	if asked.Sessions == 0 {
		printf(a.Stdout, "This machine has no originals to read.\n")
		return nil
	}
	switch err := a.awaitReindex(ctx, c); {
	case ctx.Err() != nil:
		printf(a.Stdout, "The daemon goes on reading; the dashboard shows how far it is.\n")
		return exitCodeError(130) // as a shell expects after Ctrl-C
	case err != nil:
		return fmt.Errorf("%w; the reindex goes on when it runs again", err)
	}
	printf(a.Stdout, "Read %s again in %s.\n", session.Plural(asked.Sessions, "session"), time.Since(began).Round(10*time.Millisecond))
	return nil
}

func (a *app) awaitReindex(ctx context.Context, c *client.Client) error {
	line := progressLine{to: a.Stdout}
	defer line.erase()
	for {
		switch view, err := c.Live(ctx); {
		case err != nil:
			return err
		case view.Fleet != nil && view.Fleet.Outage != "":
			line.show("Waiting for the database: " + oneLine(view.Fleet.Outage))
		case view.Index.ReindexTotal == 0:
			return nil
		default:
			line.show(progressWords(session.Progress(view.Index)))
		}
		if !sys.Sleep(ctx, progressStep) {
			return ctx.Err()
		}
	}
}
