package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"whowaits/internal/agent/all"
	"whowaits/internal/install/service"
	"whowaits/internal/install/setup"
	"whowaits/internal/sys/datadir"
)

// serviceVariables say, with the agents' own, where programs and files are. A service manager has none of the shell's.
var serviceVariables = []string{
	"HOME", "SHELL", "LANG", "LC_ALL", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "TMUX_TMPDIR", "HERDR_SOCKET_PATH",
}

func (a *app) serviceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "service",
		Short:             "Run the daemon in the background, under systemd or launchd",
		Example:           "  whowaits service install\n  whowaits service status\n  whowaits service remove",
		Args:              takes(),
		PersistentPreRunE: withoutSettings,
		RunE:              func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	var variables []string
	install := &cobra.Command{
		Use:   "install",
		Short: "Start the daemon now and at each login",
		Long: "Start the daemon now and at each login, and again if it fails. Running this again replaces the service.\n\n" +
			"The service keeps the flags given here, which are those of serve, your WHOWAITS_* variables, your PATH\n" +
			"and the variables that say where agents keep their files. It reads the settings file at each start.",
		Example:           "  whowaits service install\n  whowaits service install --workspace ~/src/shop --env ANTHROPIC_API_KEY",
		Args:              takes(),
		PersistentPreRunE: a.requireSettings,
		RunE: a.withService(func(cmd *cobra.Command, s service.Service, state service.State) error {
			job, err := a.serviceJob(cmd, variables)
			if err != nil {
				return err
			}
			return a.installService(cmd.Context(), s, state, job)
		}),
	}
	install.Flags().AddFlagSet(a.settings.ServeFlags())
	install.Flags().StringArrayVar(&variables, "env", nil, "also keep the variable with this `NAME`, such as a hosted agent's API key; repeatable")
	status := &cobra.Command{
		Use:     "status",
		Short:   "Say whether the service runs, and where its log is",
		Example: "  whowaits service status\n  whowaits service status --json",
		Args:    takes(),
	}
	asJSON := status.Flags().Bool("json", false, "print JSON")
	status.RunE = a.withService(func(_ *cobra.Command, _ service.Service, state service.State) error {
		if *asJSON {
			return a.printJSON(state)
		}
		a.printService(state)
		return nil
	})
	cmd.AddCommand(install, status, &cobra.Command{
		Use:     "remove",
		Short:   "Stop the service and remove it; the history stays",
		Example: "  whowaits service remove",
		Args:    takes(),
		RunE:    a.withService(a.removeService),
	})
	return cmd
}

// withService runs a command once the service manager has answered.
func (a *app) withService(run func(*cobra.Command, service.Service, service.State) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		s, err := service.Find(runtime.GOOS, a.Getenv)
		if err != nil {
			return err
		}
		state, err := s.State(cmd.Context())
		if err != nil {
			return err
		}
		return run(cmd, s, state)
	}
}

// serviceJob returns the daemon that serve would run with these flags and this environment.
func (a *app) serviceJob(cmd *cobra.Command, more []string) (job service.Job, err error) {
	flags, env, err := a.settings.Handover(cmd.Flags(), a.Getenv)
	if err != nil {
		return job, err
	}
	if err := a.settings.CheckServe(); err != nil {
		return job, err
	}
	path := slices.DeleteFunc(filepath.SplitList(a.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	env["PATH"] = strings.Join(path, string(filepath.ListSeparator))
	names := slices.Concat(serviceVariables, more)
	for _, known := range all.Known() {
		names = append(names, known.Variables...)
	}
	for _, name := range names {
		if value := a.Getenv(name); value != "" {
			env[name] = value
		} else if slices.Contains(more, name) {
			name, _, _ = strings.Cut(name, "=") // the rest may be a secret
			return job, fmt.Errorf("--env takes the name of a variable that is set; export %s, and give only its name", name)
		}
	}
	program, err := a.lastingProgram()
	return service.Job{Command: slices.Concat([]string{program, "serve"}, flags, []string{"--no-open", "--no-link"}), Env: env}, err
}

// lastingProgram returns the path of this program, by its link on PATH if it has one, since an upgrade may move its target.
func (a *app) lastingProgram() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find this program: %w", err)
	}
	if strings.Contains(filepath.ToSlash(self), "/go-build") {
		return "", errors.New(`this program is a temporary file of "go run"; install it first, with "go install ./cmd/whowaits"`)
	}
	link := setup.Locate("whowaits", a.Getenv)
	ours, _ := os.Stat(self)
	if found, _ := os.Stat(link); os.SameFile(ours, found) {
		return link, nil
	}
	return self, nil
}

func (a *app) installService(ctx context.Context, s service.Service, state service.State, job service.Job) error {
	dir := datadir.Dir(a.settings.Data)
	if other, err := dir.Daemon(); err == nil && other.Process.PID != state.PID {
		return fmt.Errorf("whowaits is already running on %s (pid %d), and not as the service; stop it first", dir, other.Process.PID)
	}
	if err := s.Install(ctx, job); err != nil {
		return err
	}
	// The manager knows only that the process began. It may yet find its port taken.
	url := ""
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		var err error
		state, err = s.State(ctx)
		if err != nil {
			return err
		}
		if daemon, err := dir.Daemon(); err == nil && daemon.Process.PID == state.PID {
			url = daemon.BrowserURL()
		}
		if url != "" || state.PID == 0 || time.Now().After(deadline) {
			break
		}
	}
	if state.Failed {
		return fmt.Errorf(`the service is installed, but failed to start, and is tried again every 10 s; "%s" says why`, state.Logs)
	}
	a.printService(state)
	if url == "" {
		printf(a.Stdout, "\nIt does not answer yet. Once it does, sign in with \"whowaits open\".\n")
	} else {
		printf(a.Stdout, "\nThe dashboard is at %s; sign in with \"whowaits open\".\n", url)
	}
	printf(a.Stdout, "%s\n", state.Lifetime)
	return nil
}

func (a *app) removeService(cmd *cobra.Command, s service.Service, state service.State) error {
	if !state.Installed && state.PID == 0 {
		printf(a.Stdout, "The service is not installed.\n")
		return nil
	}
	if err := s.Remove(cmd.Context()); err != nil {
		return err
	}
	printf(a.Stdout, "The service is stopped and removed. Your history and settings stay.\n")
	return nil
}

func (a *app) printService(state service.State) {
	switch {
	case state.PID != 0:
		printf(a.Stdout, "The service is running under %s (pid %d).\n", state.Manager, state.PID)
	case !state.Installed:
		printf(a.Stdout, "The service is not installed. Install it with \"whowaits service install\".\n")
		return
	case state.Failed:
		printf(a.Stdout, "The service is installed, but has failed; its log says why.\n")
	default:
		printf(a.Stdout, "The service is installed, but is not running.\n")
	}
	printf(a.Stdout, "  File     %s\n  Log      %s\n  Restart  %s\n", plain(state.File), plain(state.Logs), state.Restart)
}
