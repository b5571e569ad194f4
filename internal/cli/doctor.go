package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"whowaits/internal/agent/all"
	"whowaits/internal/client"
	"whowaits/internal/control/host"
	"whowaits/internal/daemon"
	"whowaits/internal/history/store"
	"whowaits/internal/install/doctor"
	"whowaits/internal/session"
	"whowaits/internal/sys/datadir"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check what whowaits can see of each agent",
		Long: "Check what whowaits can see of each agent, and say how to fix the rest.\n\n" +
			"Changes nothing. With no daemon running, looks only at files, and at whether\na shared database answers.",
		Example: "  whowaits doctor\n  whowaits doctor --json",
		Args:    takes(),
		// It reads the settings itself, since their faults are part of its report.
		PersistentPreRunE: withoutSettings,
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		faults, ignored, err := a.resolve()
		if a.settings.Data == "" {
			return err
		}
		_, doubt := a.settings.Excludes("")
		if err := a.settings.CheckServe(); err != nil && len(faults) == 0 {
			faults = []string{err.Error()}
		}
		if doubt != nil && len(faults) > 0 {
			faults = withConsequence(faults, doubt.Error())
		}
		report, err := a.examine(cmd.Context())
		if err != nil {
			return err
		}
		if settings := doctor.Settings(a.settings.File, faults, ignored); len(settings.Checks) > 0 {
			report.Sources = append(report.Sources, settings)
		}
		if *asJSON {
			return a.printJSON(report)
		}
		a.printReport(report)
		return nil
	}
	return cmd
}

// withConsequence tells what comes of the fault that leaves the excluded folders in doubt.
func withConsequence(faults []string, doubt string) []string {
	others := slices.DeleteFunc(faults, func(fault string) bool { return fault == doubt })
	return slices.Insert(others, 0, doubt+" (meanwhile hooks, reports and MCP servers record no text, in any folder)")
}

// examine asks the daemon and, failing that, sees what it can for itself.
func (a *app) examine(ctx context.Context) (report doctor.Report, err error) {
	c, err := a.connect()
	if err == nil {
		report, err = c.Sources(ctx)
		if err == nil {
			return report, nil
		}
	}
	if !errors.Is(err, datadir.ErrNoDaemon) {
		a.complain(err.Error())
	}
	env := a.agentEnv()
	env.Excluded = a.settings.Retention.Excluded
	hosting := host.Options{Presets: all.Known().Hostable(), Settings: a.settings.Hosting, Environ: []string{"PATH=" + env.Getenv("PATH")}}
	examiner := doctor.Doctor{Env: env, Sources: daemon.Sources(env, ""), Hosted: hosting.Agents}
	if store.IsURL(a.settings.DB) {
		history, err := store.New(a.settings.DB, session.Machine{})
		if err != nil {
			return report, err
		}
		defer func() { _ = history.Close() }()
		examiner.Database = func() doctor.Source { return doctor.Database(history.Name(), history.Ping(ctx), nil) }
	}
	return examiner.Examine(ctx)
}

var stateWords = map[doctor.State]string{
	doctor.OK: "ok", doctor.Absent: "none", doctor.Attention: "WARNING", doctor.Broken: "BROKEN", doctor.Unchecked: "?",
}

// printReport cuts no line, because the paths and fixes are there to be copied.
func (a *app) printReport(report doctor.Report) {
	if report.Watching {
		printf(a.Stdout, "The daemon is running.\n")
	} else {
		printf(a.Stdout, "No daemon answers, so only files were looked at. For live sources and skipped\nlines, start \"whowaits serve\" and ask again.\n")
	}
	for _, s := range report.Sources {
		if !s.Found {
			printf(a.Stdout, "\n%s: not found (no %s)\n", oneLine(s.Label), oneLine(s.Home))
			for _, check := range s.Checks {
				a.printFix(check.Fix)
			}
			continue
		}
		printf(a.Stdout, "\n%s\n", oneLine(s.Label+": "+client.JoinKnown(", ", s.Program, s.Home)))
		for _, check := range s.Checks {
			spoke := ""
			if check.SpokeAt != 0 {
				spoke = "(last spoke " + duration(moment(report.Now).Sub(moment(check.SpokeAt))) + " ago)"
			}
			a.printFinding(stateWords[check.State], client.JoinKnown(" ", client.JoinKnown(": ", check.Name, check.Detail), spoke))
			a.printFix(check.Fix)
		}
		for _, skip := range s.Skipped {
			a.printFinding("skipped", skip.Path+": "+skip.Reason)
			a.printFix(skip.Fix)
		}
		if s.MoreSkipped > 0 {
			printf(a.Stdout, "  skipped  and %d more\n", s.MoreSkipped)
		}
	}
}

func (a *app) printFinding(mark, text string) { printf(a.Stdout, "  %-7s  %s\n", mark, oneLine(text)) }

func (a *app) printFix(fix string) {
	if fix != "" {
		a.printFinding("", "Fix: "+fix)
	}
}
