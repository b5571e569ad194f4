package daemon

import (
	"context"
	"path/filepath"

	"whowaits/internal/control"
	"whowaits/internal/control/window"
	"whowaits/internal/workspace"
)

// newStarter finds the tmux windows that are still open, and follows them until ctx ends.
func (d *Daemon) newStarter(ctx context.Context, o Options, registry *workspace.Registry) *control.Starter {
	environ := childEnviron(o.Environ)
	windows := window.New(window.Options{Dir: filepath.Join(o.Settings.Data, "windows"), Environ: environ, Sink: d.Hub})
	d.tasks.Go(func() { windows.Run(ctx) })
	return &control.Starter{Workspaces: registry, Windows: windows, Git: workspace.Git{Environ: environ}, Home: o.Env.Home}
}
