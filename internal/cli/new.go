package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/control/window"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

const hostedPlace = "hosted"

func (a *app) newCommand() *cobra.Command {
	var r wire.NewSessionRequest
	var trust, asJSON bool
	cmd := &cobra.Command{
		Use:        "new [TEXT]",
		SuggestFor: []string{"start", "launch"},
		Short:      "Start a session, in tmux or hosted",
		Long: "Starts an agent in a trusted folder, with TEXT as its first prompt. A TEXT of - is read from standard\n" +
			"input. A session in tmux outlives the daemon, and you can attach to it.",
		Example: "  whowaits new --trust 'fix the VAT rounding'\n" +
			"  whowaits new --client " + exampleAgent() + " --mode plan --worktree vat 'fix the VAT rounding'\n" +
			"  whowaits new --place hosted --dir ~/src/shop - < task.md",
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case r.Place != "" && r.Place != session.Tmux && r.Place != hostedPlace:
				return usageError{cmd, fmt.Errorf("--place takes tmux or hosted, not %q", r.Place)}
			case r.Machine != "" && (trust || r.Directory == ""):
				return usageError{cmd, errors.New("with --machine, give --dir a folder that has been trusted on that machine")}
			case len(args) == 0:
				return nil
			default:
				return takes("TEXT")(cmd, args)
			}
		},
		RunE: a.withDaemon(func(ctx context.Context, c *client.Client, args []string) error {
			if err := a.completeStart(ctx, c, &r, args); err != nil {
				return err
			}
			started, err := start(ctx, c, r, trust)
			switch {
			case err != nil:
				return err
			case asJSON:
				return a.printJSON(started)
			}
			printf(a.Stdout, "Started %s in %s\n", oneLine(started.ID), oneLine(started.Directory))
			if started.Attach != "" {
				printf(a.Stdout, "Attach with: %s\n", oneLine(started.Attach))
			}
			return nil
		}),
	}
	f := cmd.Flags()
	f.StringVar(&r.Directory, "dir", "", "start in this `FOLDER` (default: the current one)")
	f.StringVar(&r.Client, "client", "", "start the agent with this `NAME` (default: the first that is installed)")
	f.StringVar(&r.Model, "model", "", "use this `MODEL` of the agent's")
	f.StringVar(&r.Mode, "mode", "", "begin in this `MODE` of the agent's")
	f.StringVar(&r.Worktree, "worktree", "", "run in a new git worktree, on this `BRANCH`")
	f.StringVar(&r.Place, "place", "", "run in this `PLACE`: tmux or hosted (default: tmux, if the agent can run there)")
	f.StringVar(&r.Machine, "machine", "", "start on the machine with this `NAME`, which shares the database")
	f.BoolVar(&trust, "trust", false, "trust the folder from now on: its settings and hooks can run commands as you")
	f.BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// completeStart fills in the prompt, the folder and the place.
func (a *app) completeStart(ctx context.Context, c *client.Client, r *wire.NewSessionRequest, args []string) (err error) {
	if len(args) > 0 {
		r.Prompt = args[0]
	}
	if r.Prompt == "-" {
		text, err := io.ReadAll(a.Stdin)
		if err != nil {
			return fmt.Errorf("cannot read the prompt: %w", err)
		}
		r.Prompt = string(text)
	}
	if r.Machine == "" { // another machine reads a ~ as its own home
		r.Directory, err = filepath.Abs(sys.ExpandHome(r.Directory, a.settings.Home))
	}
	if err != nil || r.Place != "" {
		return err
	}
	choices, err := c.StartChoices(ctx, r.Machine)
	r.Place = hostedPlace
	if slices.ContainsFunc(choices.Tmux.Agents, func(a session.StartAgent) bool { return a.Installed && a.Name == cmp.Or(r.Client, a.Name) }) {
		r.Place = session.Tmux
	}
	return err
}

// start trusts the folder, if it may, only once nothing else is wrong with the request.
func start(ctx context.Context, c *client.Client, r wire.NewSessionRequest, trust bool) (wire.NewSession, error) {
	started, err := c.Start(ctx, r)
	refusal, _ := errors.AsType[*wire.Error](err)
	switch {
	case refusal == nil || refusal.Code != "workspace_mismatch" && refusal.Code != "untrusted_workspace":
		return started, err
	case r.Machine != "":
		return started, fmt.Errorf("%s is not trusted on %s; trust it there first", r.Directory, r.Machine)
	case !trust:
		return started, fmt.Errorf("%s is not trusted; add --trust to let agents start there, with its settings, hooks and MCP servers", r.Directory)
	}
	if _, err := c.Trust(ctx, r.Directory); err != nil {
		return started, err
	}
	return c.Start(ctx, r)
}

func becomeCommand() *cobra.Command {
	return &cobra.Command{
		Use:               window.BecomeCommand + " FILE",
		Short:             "Run the agent that FILE describes; the daemon has tmux call this",
		Example:           "  whowaits " + window.BecomeCommand + " whowaits-k3x7q2ab.command",
		Hidden:            true,
		Args:              takes("FILE"),
		PersistentPreRunE: withoutSettings,
		RunE:              func(_ *cobra.Command, args []string) error { return window.Become(args[0]) },
	}
}
