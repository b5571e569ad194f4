package cli

import (
	"errors"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"

	"whowaits/internal/agent/all"
	"whowaits/internal/config"
)

// readSettings comes before most commands. They name each fault, and stop only for one
// that leaves in doubt where the history is.
func (a *app) readSettings(cmd *cobra.Command, _ []string) error {
	if cmd.Name() == cobra.ShellCompRequestCmd { // whose flags are not parsed yet
		return nil
	}
	faults, _, err := a.resolve()
	return a.stopFor(err, faults)
}

// requireSettings takes the place of readSettings in a command that any fault stops.
func (a *app) requireSettings(*cobra.Command, []string) error {
	faults, ignored, _ := a.resolve()
	var err error
	if len(faults) > 0 {
		err = errors.New(faults[len(faults)-1])
	}
	return a.stopFor(err, slices.Concat(ignored, faults))
}

// withoutSettings takes the place of readSettings in a command that a mistake in them must not stop.
func withoutSettings(*cobra.Command, []string) error { return nil }

// resolve completes the settings, and starts the log that they ask for.
func (a *app) resolve() (faults, ignored []string, err error) {
	faults, err = a.settings.Resolve(a.Getenv)
	faults = append(faults, a.settings.CheckAgents(all.Known().Names())...)
	misspelt, ignored := a.settings.CheckVariables(a.Variables)
	slog.SetDefault(slog.New(&unrepeated{Handler: a.settings.Log.Handler(a.Stderr)}))
	return append(misspelt, faults...), ignored, err
}

// stopFor returns err, which Run prints, once it has printed the other complaints.
func (a *app) stopFor(err error, complaints []string) error {
	for _, complaint := range complaints {
		if err == nil || complaint != err.Error() {
			a.complain(complaint)
		}
	}
	return err
}

// exclusion returns the test of whether a hook or wrapper that records in data must keep
// no text of a directory. It reads the settings anew each time, since a plugin or an
// MCP server may run for days, and prints nothing. Get it before the settings are resolved.
func (a *app) exclusion() func(data, directory string) (excluded bool, doubt error) {
	file := a.settings.CommonFlags().Lookup("config").Value.String()
	return func(data, directory string) (bool, error) {
		s := config.New()
		err := s.CommonFlags().Set("data", data)
		if file != "" {
			err = errors.Join(err, s.CommonFlags().Set("config", file))
		}
		if err != nil {
			return true, err
		}
		// Excludes knows of the faults that these two find.
		_, _ = s.Resolve(a.Getenv)
		_, _ = s.CheckVariables(a.Variables)
		return s.Excludes(directory)
	}
}
