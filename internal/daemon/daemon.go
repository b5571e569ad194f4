// Package daemon wires the sources, the live hub, the store and the server together.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/auth"
	"whowaits/internal/config"
	"whowaits/internal/control"
	"whowaits/internal/control/catalog"
	"whowaits/internal/control/host"
	"whowaits/internal/fleet"
	"whowaits/internal/history/cleared"
	"whowaits/internal/history/cost"
	"whowaits/internal/history/ingest"
	"whowaits/internal/history/mcpjoin"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/project"
	"whowaits/internal/history/takeout"
	"whowaits/internal/install/doctor"
	"whowaits/internal/live"
	"whowaits/internal/server"
	"whowaits/internal/server/api"
	"whowaits/internal/session"
	"whowaits/internal/source/hook"
	"whowaits/internal/sys/datadir"
	"whowaits/internal/sys/version"
	"whowaits/internal/workspace"
	"whowaits/web"
)

// Options says what to run.
type Options struct {
	Settings *config.Settings
	Env      agent.Env // where the agents keep their files
	Environ  []string  // for the agents that we host
	Demo     bool
}

// Daemon is a running whowaits.
type Daemon struct {
	datadir.Address
	Hub  *live.Hub
	Gate *auth.Gate

	handler  *server.Handler
	stop     context.CancelFunc
	tasks    sync.WaitGroup
	failure  chan error
	cleanups []func() error // run last to first
}

// Start returns a daemon that is answering, and indexing in the background.
func Start(ctx context.Context, o Options) (*Daemon, error) {
	d := &Daemon{failure: make(chan error, 1)}
	ctx, d.stop = context.WithCancel(ctx)
	if err := d.start(ctx, o); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Daemon) start(ctx context.Context, o Options) error {
	settings, dir := o.Settings, datadir.Dir(o.Settings.Data)
	release, err := dir.Claim()
	if err != nil {
		return err
	}
	d.cleanups = append(d.cleanups, func() error { release(); return nil })
	listener, address, err := listen(ctx, settings)
	if err != nil {
		return err
	}
	d.cleanups = append(d.cleanups, func() error { _ = listener.Close(); return nil })

	machine, token, err := identity(dir, settings)
	if err != nil {
		return fmt.Errorf("cannot use the data folder: %w; choose another with --data", err)
	}
	o.Env.Excluded = settings.Retention.Excluded
	if !o.Demo {
		o.Env.Further = settings.AgentFolders
	}
	storage, err := d.openStorage(ctx, settings, machine, all.Agents(o.Env))
	if err != nil {
		return err
	}
	if err := settings.Retention.Publish(settings.Data); err != nil {
		return err
	}
	history := storage.history
	link, err := d.newLink(ctx, settings.DB, storage, machine)
	if err != nil {
		return err
	}
	d.Gate, err = newGate(ctx, settings, storage.archive, token, link)
	if err != nil {
		return err
	}
	d.tasks.Go(func() { d.Gate.Run(ctx) })
	registry, err := workspace.Open(folders(&settings.Hosting), dir.Workspaces())
	if err != nil {
		return err
	}
	served, err := d.watch(ctx, o, storage, registry, machine, link)
	if err != nil {
		return err
	}
	if link != nil {
		d.join(ctx, link, &served)
	}
	d.handler, err = server.New(server.Options{
		Options: served, Web: web.Files,
		Hosts: ownHosts(settings.Addr, address), Proxies: slices.DeleteFunc(slices.Clone(settings.AllowedHosts), isWildcard),
	})
	if err != nil {
		return err
	}
	d.tasks.Go(func() { d.failure <- server.Serve(ctx, listener, d.handler) })
	d.Address = address
	slog.Debug("started", "version", version.String(), "url", address.URL, "data", dir, "settings", settings.File, "database", history.Name())
	return dir.Announce(address)
}

// watch starts the hub, and all that feeds it. It returns what the API serves.
func (d *Daemon) watch(ctx context.Context, o Options, storage *storage, registry *workspace.Registry, machine session.Machine, link *fleet.Link) (api.Options, error) {
	history := storage.history
	o.Env.Data = o.Settings.Data
	agents := Sources(o.Env, machine.ID)
	var feeds []agent.Feed
	var names []string
	for _, a := range agents {
		for _, feed := range a.Feeds {
			feeds, names = append(feeds, feed), append(names, feed.Name())
		}
	}
	clearHooks(ctx, feeds, &o.Settings.Retention)
	projects := project.NewFinder(o.Env.Home, all.Known().Worktrees())
	d.Hub = live.New(ctx, live.Options{
		Store: storage.writer, Machine: machine, Feeds: names, Steering: steering(agents),
		Recording: o.Settings.Timeline, Retention: time.Duration(o.Settings.TimelineDays) * 24 * time.Hour,
		SharedEdits: history.SharedEdits,
		Moved:       registry.Bump, SumUpTurn: history.SumUpTurn, Locate: projects.Find, WatchFile: datadir.Dir(o.Settings.Data).Watched(),
	})
	indexer := ingest.New(ingest.Options{
		Store: history, Originals: originals.In(o.Settings.Data), Agents: agents, Listener: d.Hub, Free: datadir.Dir(o.Settings.Data).Free,
		Projects: projects,
	})
	kept := takeout.New(takeout.Options{
		Store: history, Originals: originals.In(o.Settings.Data), Agents: agents, MachineID: machine.ID, CatchUp: indexer.CatchUp,
	})
	hosted := host.New(host.Options{
		Presets: all.Known().Hostable(), Settings: o.Settings.Hosting, Environ: childEnviron(o.Environ),
		Workspaces: registry, LiveView: d.Hub, Archive: hostArchive{history, storage.writer}, Resumable: kept.Resumable, Machine: sharedAs(link),
		LeftRunning: leftRunning(ctx, d.Hub, history),
	})
	stored := catalog.New(catalog.Options{
		Store: history, Hub: d.Hub, Host: hosted, Workspaces: registry, CatchUp: indexer.CatchUp,
		Committed: indexer.Committed, Sweep: func() { indexer.Sweep(); storage.upkeep.Wake() },
	})
	filler := project.NewFiller(projects, history, machine.ID)
	stored.OnCommit(filler.Hear)
	d.tasks.Go(func() { filler.Run(ctx) })
	joiner := mcpjoin.New(history, agents, o.Settings.Data)
	stored.OnCommit(joiner.Hear)
	d.tasks.Go(func() { joiner.Run(ctx) })
	examiner := doctor.Doctor{Env: o.Env, Sources: agents, Transcripts: indexer.Health, Hosted: hosted.Choices, History: history, Live: d.Hub.View}
	if storage.spool != nil {
		storage.spool.Start(ctx, d.Hub)
		examiner.Database = func() doctor.Source {
			return doctor.Database(history.Name(), history.Down(), new(storage.spool.Status()))
		}
	}
	// The hub outlasts the host, whose sessions end as it stops.
	hubCtx, stopHub := context.WithCancel(context.WithoutCancel(ctx))
	d.tasks.Go(func() { d.Hub.Run(hubCtx) })
	d.tasks.Go(func() { defer stopHub(); hosted.Run(ctx) })
	d.tasks.Go(func() { registry.Run(ctx) })
	d.tasks.Go(func() { (&cleared.Linker{Hub: d.Hub, Store: history, Transcribe: storage.writer.Transcribe}).Run(ctx) })
	starter := d.newStarter(ctx, o, registry)
	sink := hosted.WithoutChildren(starter.Windows)
	for _, feed := range feeds {
		d.tasks.Go(func() { feed.Run(ctx, sink) })
	}
	// The first answer should not be an empty list that is about to fill.
	select {
	case <-d.Hub.Ready():
	case <-time.After(200 * time.Millisecond):
	}
	d.tasks.Go(func() { indexer.Run(ctx) })
	controller := control.New(control.Options{
		Hub: d.Hub, Store: storage.writer, Prompts: history, Host: hosted, Starter: starter, Agents: agents,
		Active: d.Gate.Active, Excludes: history.Excludes, AwayMode: awayMode(agents, o), Relay: relayOver(link, d.Hub),
	})
	d.tasks.Go(func() { controller.Run(hubCtx) }) // it stores the prompts that the host gives up
	d.startUpkeep(ctx, storage)
	lines := hook.Lines{Data: o.Settings.Data, Agents: agents, SetContexts: d.Hub.SetContexts, SaveLimits: history.SaveLimits}
	d.tasks.Go(func() { lines.Run(ctx) })
	prices := cost.New(o.Settings.Prices)
	notifier, err := d.startNotifier(ctx, o.Settings, history, prices, link)
	return api.Options{
		Hub: d.Hub, Store: history, Catalog: stored, Index: indexer, Gate: d.Gate, Workspaces: registry, Host: hosted, Demo: o.Demo,
		PublicURL: o.Settings.Remote.PublicURL,
		Local:     api.Local{MachineID: machine.ID, Agents: agents},
		Control:   controller,
		Doctor:    examiner,
		Takeout:   kept,
		Prices:    prices,
		Projects:  projects,
		Notifier:  notifier,
	}, err
}

func identity(dir datadir.Dir, settings *config.Settings) (machine session.Machine, token string, err error) {
	machine, err = ThisMachine(dir, settings)
	if err != nil {
		return machine, "", err
	}
	token = settings.Token
	if token == "" {
		token, err = dir.MakeToken()
	}
	return machine, token, err
}

// Stopped yields once the server has stopped, with the error that stopped it, if any.
func (d *Daemon) Stopped() <-chan error { return d.failure }

// Close stops the daemon, and returns once all that it knew is stored.
func (d *Daemon) Close() error {
	d.stop()
	d.tasks.Wait()
	var err error
	for _, cleanup := range slices.Backward(d.cleanups) {
		err = errors.Join(err, cleanup())
	}
	d.cleanups = nil
	return err
}
