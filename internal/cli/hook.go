package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/install/setup"
	"whowaits/internal/source/hook"
	"whowaits/internal/sys"
	"whowaits/internal/sys/datadir"
)

// settingsTime is how long a hook waits for the settings, which may be on a disk that hangs.
const settingsTime = 300 * time.Millisecond

func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook AGENT",
		Short: "Record an agent's event; the hooks that setup installs call this",
		Long: "Records the event on standard input, for the daemon to read. At a request for permission,\n" +
			"or at a turn's end in away mode, it may wait. It prints only your answer, reply or stop, and it\n" +
			"exits 0 whatever happens, since the agent may obey both.",
		Example:            "  whowaits hook " + exampleAgent() + " < event.json",
		DisableFlagParsing: true,
		PersistentPreRunE:  withoutSettings,
		RunE: func(cmd *cobra.Command, args []string) error {
			if asksForHelp(args) {
				return cmd.Help()
			}
			a.runHook(cmd.Context(), args)
			return nil
		},
	}
}

func asksForHelp(args []string) bool {
	return slices.Contains(args, "--help") || slices.Contains(args, "-h")
}

func (a *app) runHook(ctx context.Context, args []string) {
	if recorder, ok := a.hookRecorder(args); ok && slices.Contains(args, agent.LineFlag) {
		recorder.RecordLine(ctx, a.Stdin)
	} else if ok {
		recorder.Serve(ctx, a.Stdin, a.Stdout)
	}
}

func (a *app) hookRecorder(args []string) (*hook.Recorder, bool) {
	flags := pflag.NewFlagSet("hook", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.AddFlagSet(a.settings.CommonFlags())
	if flags.Parse(args) != nil {
		return nil, false
	}
	excludes := a.exclusion()
	data := withinSettingsTime("", a.hookData)
	if data == "" {
		return nil, false
	}
	home := cmp.Or(a.Getenv("HOME"), a.Getenv("USERPROFILE"))
	for _, known := range all.Agents(agent.Env{Home: home, Getenv: a.Getenv, NoLogs: true}) {
		if known.Name == flags.Arg(0) && known.Hooks != nil {
			recorder, alive := hook.ForParent(known, data, a.Getenv)
			recorder.Spare = hook.Spare(home, data)
			recorder.MayHide = setup.MayHidePrompt(known, data)
			recorder.MayAwaitReply = slices.Contains(args, agent.AwaitFlag)
			recorder.Watched = func() bool {
				_, err := datadir.Dir(data).Daemon()
				return err == nil
			}
			recorder.Excluded = func(directory string) bool {
				return withinSettingsTime(true, func() bool {
					excluded, _ := excludes(data, directory) // doctor tells of the doubt
					return excluded
				})
			}
			return recorder, alive
		}
	}
	return nil, false
}

// hookData returns the data folder to record in, or "". Whatever is wrong with the
// settings, it is the one that they name, or else the default if that is in use.
func (a *app) hookData() string {
	s := a.settings
	if filepath.IsAbs(s.Data) && isFolder(s.Data) { // as setup gives it
		return s.Data
	}
	given := s.Data != ""
	_, _ = s.Resolve(a.Getenv) // doctor names the faults
	if s.DataGuessed && (given || !isFolder(s.Data)) {
		return ""
	}
	return s.Data
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// withinSettingsTime returns what read does, or fallback if it crashes or outlasts settingsTime.
func withinSettingsTime[T any](fallback T, read func() T) T {
	ctx, cancel := context.WithTimeout(context.Background(), settingsTime)
	defer cancel()
	return sys.Guarded(ctx, fallback, read)
}
