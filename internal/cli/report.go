package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"whowaits/internal/agent/all"
	"whowaits/internal/session"
	"whowaits/internal/source/report"
)

func (a *app) reportCommand() *cobra.Command {
	var r report.Report
	cmd := &cobra.Command{
		Use:   "report STATUS --client NAME --session NAME",
		Short: "Tell the status of any other agent, or of a long job",
		Long: "Tell the status of any other agent, or of a long job: working, blocked, done, idle or gone.\n" +
			"The session shows like any other, and ends with its process. The daemon need not be running.",
		Example: "  whowaits report blocked --client aider --session run-1 --pid 4242 --message 'Apply the edit?'\n" +
			"  whowaits report done --client make --session release --message 'Built 1.4.0'",
		Args: takes("STATUS"),
		// A fault in the settings must not lose a report.
		PersistentPreRunE: withoutSettings,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			r.Status, r.Caller = session.Status(args[0]), os.Getppid()
			if cmd.Flags().Changed("pid") && r.PID <= 0 {
				return usageError{cmd, fmt.Errorf("--pid takes the id of a process, not %d", r.PID)}
			}
			if r.Directory, err = filepath.Abs(r.Directory); err != nil {
				return fmt.Errorf("%w; give --directory", err)
			}
			if err := r.Check(all.Known()); err != nil {
				return usageError{cmd, err}
			}
			excludes := a.exclusion()
			_, fault := a.settings.Resolve(a.Getenv)
			data := a.settings.Data
			if data == "" || a.settings.DataGuessed && !isFolder(data) {
				return errors.Join(errors.New("the data folder is not known; give --data"), fault)
			}
			var doubt error
			sender := report.Sender{Data: data, Getenv: a.Getenv, Excluded: func(directory string) (excluded bool) {
				excluded, doubt = excludes(data, directory)
				return excluded
			}}
			if err := sender.Send(cmd.Context(), r); err != nil {
				return fmt.Errorf("cannot record the report: %w", err)
			}
			if doubt != nil {
				a.complain("only the status was recorded, since a fault may hide an excluded folder: " + doubt.Error())
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&r.Client, "client", "", "the `NAME` of the program")
	flags.StringVar(&r.Session, "session", "", "a `NAME` that all reports of this session share")
	flags.IntVar(&r.PID, "pid", 0, "the `PID` of the process that it ends with (default: this command's parent)")
	flags.StringVar(&r.Message, "message", "", "the `TEXT` of what it does, asks or has done")
	flags.StringVar(&r.Title, "title", "", "the `TEXT` to show in place of the session's name")
	flags.StringVar(&r.Directory, "directory", "", "the `FOLDER` that it works in (default: the current one)")
	flags.BoolVar(&r.Failed, "failed", false, "with done: it ended with an error")
	return cmd
}
