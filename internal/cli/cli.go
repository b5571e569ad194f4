// Package cli is the command line.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"whowaits/internal/agent/all"
	"whowaits/internal/config"
	"whowaits/internal/sys/version"
)

// World is what a command may touch outside its arguments.
type World struct {
	Getenv         func(string) string
	Variables      []string // the names of those that are set and not empty
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// ThisProcess returns the real World. It takes our secrets out of the environment,
// so that no child inherits them.
func ThisProcess() World {
	var variables []string
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value != "" {
			variables = append(variables, name)
		}
	}
	secrets := map[string]string{}
	for _, name := range config.SecretVariables {
		secrets[name] = os.Getenv(name)
		_ = os.Unsetenv(name)
	}
	return World{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Variables: variables, Getenv: func(name string) string {
		return cmp.Or(secrets[name], os.Getenv(name))
	}}
}

type app struct {
	World
	settings *config.Settings
}

// Run runs the command in args, and returns the exit code.
func Run(ctx context.Context, args []string, world World) int {
	slog.SetDefault(slog.New(slog.NewTextHandler(world.Stderr, nil)))
	// An agent waits for its hook at each tool call, so that does without the tree of commands.
	if len(args) > 0 && args[0] == "hook" && !asksForHelp(args) {
		(&app{World: world, settings: config.New()}).runHook(ctx, args[1:])
		return 0
	}
	a := &app{World: world, settings: config.New(all.Known().Hostable().Names()...)}
	root := a.commands()
	root.SetArgs(shieldText(root, args))
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if quiet, ok := errors.AsType[exitError](err); ok {
		return quiet.ExitCode()
	}
	a.complain(err.Error())
	if _, mistake := errors.AsType[usageError](err); mistake {
		return 2
	}
	return 1
}

// commands returns the root of all commands.
func (a *app) commands() *cobra.Command {
	root := a.nowCommand()
	root.Version = version.String()
	root.SetVersionTemplate("whowaits {{.Version}}\n")
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Run it", a.serveCommand(), a.openCommand(), a.serviceCommand())
	group("Go through what waits", a.watchCommand(), a.nextCommand(), a.statusCommand(), a.waitCommand(), a.seenCommand())
	group("Read sessions", a.timelineCommand(), a.historyCommand(), a.searchCommand(), a.showCommand(), a.changesCommand(), a.exportCommand(), a.usageCommand())
	group("Act on a session", a.newCommand(), a.answerCommand(), a.replyCommand(), a.queueCommand(), a.stopCommand(), a.awayCommand(), a.resumeCommand())
	group("Connect agents and phones", a.setupCommand(), a.doctorCommand(), a.pairCommand(), a.devicesCommand(), a.mcpCommand(), a.reportCommand(), a.hookCommand())
	group("Look after the history", a.backupCommand(), a.restoreCommand(), a.importCommand(), a.reindexCommand(), a.pruneCommand())
	root.AddCommand(becomeCommand())
	root.PersistentFlags().AddFlagSet(a.settings.CommonFlags())
	root.PersistentPreRunE = a.readSettings
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
			err = fmt.Errorf("--%s takes %s, not %q", invalid.GetFlag().Name, config.Expected(invalid.GetFlag()), invalid.GetValue())
		}
		return usageError{cmd, err}
	})
	addHelp(root)
	a.addCompletion(root)
	return root
}

// Help lists the commands in the order above.
func init() { cobra.EnableCommandSorting = false }

func (a *app) complain(message string) {
	printf(a.Stderr, "whowaits: %s\n", oneLine(message))
}

// exitError ends the program with its code. Run prints no message for it.
type exitError interface {
	error
	ExitCode() int
}

// exitCodeError is the exitError that is only a code.
type exitCodeError int

func (e exitCodeError) Error() string { return fmt.Sprint("exit code ", int(e)) }
func (e exitCodeError) ExitCode() int { return int(e) }
