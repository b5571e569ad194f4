package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"whowaits/internal/auth"
	"whowaits/internal/client"
	"whowaits/internal/daemon"
	"whowaits/internal/install/setup"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

func (a *app) serveCommand() *cobra.Command {
	var simulate bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the daemon and open the dashboard",
		Example: "  whowaits serve\n" +
			"  whowaits serve --demo\n" +
			"  whowaits serve --no-open --addr 127.0.0.1:5000",
		Args:              takes(),
		PersistentPreRunE: a.requireSettings,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.settings.CheckServe(); err != nil {
				return err
			}
			if simulate {
				return a.serveDemo(cmd.Context())
			}
			return a.serve(cmd.Context(), daemon.Options{Settings: a.settings, Env: a.agentEnv(), Environ: os.Environ()})
		},
	}
	cmd.Flags().AddFlagSet(a.settings.ServeFlags())
	cmd.Flags().BoolVar(&simulate, "demo", false, "show simulated agents from a throwaway folder, instead of yours")
	return cmd
}

func (a *app) serve(ctx context.Context, o daemon.Options) error {
	d, err := daemon.Start(ctx, o)
	if err != nil {
		return err
	}
	printf(a.Stdout, "whowaits is running at %s\n", d.URL)
	if !o.Settings.NoLink {
		code, _ := d.Gate.NewCode(auth.Admin)
		a.printLink(d.BrowserURL(), code)
	}
	if public := o.Settings.Remote.PublicURL; public != "" {
		printf(a.Stdout, "Other devices reach it at %s; add one with \"whowaits pair\".\n", public)
	}
	if o.Demo {
		printf(a.Stdout, "Demo: these agents are simulated, and all is deleted on exit. Other commands need --data %s\n", o.Settings.Data)
	}
	if !o.Settings.NoOpen {
		// The browser gets a code of its own, so that the printed link stays good.
		code, _ := d.Gate.NewOwnUserCode(auth.Device{}, auth.Admin)
		go openBrowser(auth.Link(d.BrowserURL(), code))
	}
	if err := setup.RefreshProgram(o.Settings.Data); err != nil {
		a.complain("hooks go on running an older whowaits: " + err.Error())
	}
	// The index has its workers and a writer. With one thread to spare, a request seldom waits for Go
	// to preempt those. More would only take turns on the cores, and spoil each other's caches.
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), sys.GentleThreads()+2))
	if a.Getenv("GOGC")+a.Getenv("GOMEMLIMIT") == "" {
		go sys.PaceCollector(ctx, func() (busy, done bool) {
			p := d.Hub.View().Progress
			return p.Total-p.Done+p.ReindexTotal-p.ReindexDone > 100, p.Complete
		})
	}
	reported := make(chan struct{})
	go func() {
		defer close(reported)
		a.reportProgress(ctx, func() session.Progress { return d.Hub.View().Progress })
	}()
	err = errors.Join(<-d.Stopped(), d.Close())
	<-reported
	return err
}

func (a *app) openCommand() *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use:     "open",
		Short:   "Open the dashboard of the running daemon, signed in",
		Example: "  whowaits open\n  whowaits open --no-open",
		Args:    takes(),
		RunE: a.withDaemon(func(ctx context.Context, c *client.Client, _ []string) error {
			printed, err := c.NewPairing(ctx, auth.Admin)
			if err != nil {
				return err
			}
			a.printLink(c.BrowserURL(), printed.Code)
			if printOnly {
				return nil
			}
			opened, err := c.NewOwnUserPairing(ctx, auth.Admin)
			if err != nil {
				return err
			}
			openBrowser(auth.Link(c.BrowserURL(), opened.Code))
			return nil
		}),
	}
	cmd.Flags().BoolVar(&printOnly, "no-open", false, "only print the link")
	return cmd
}

func (a *app) printLink(url, code string) {
	printf(a.Stdout, "Sign in, once and within %d minutes: %s\n", int(auth.CodeLifetime.Minutes()), auth.Link(url, code))
}

// openBrowser does its best. Where there is no browser, the printed link serves.
// Other users can read link on the command line, so its code must be of no use to them.
func openBrowser(link string) {
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	_ = browser.OpenURL(link)
}
