//go:build unix

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/fleet"
	"whowaits/internal/history/store"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/live"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

const (
	fleetMachines = 50
	fleetSessions = 5 // on each machine
	fleetChanges  = 100
)

// fleet times a change of status on one of many machines, until it is in the event stream
// of a real daemon. The machines are hubs in this process, each with its own store, line and
// shared live view, so that each also reads every change and records its own.
func (b *bench) fleet(ctx context.Context) error {
	postgres, err := pgtest.New(ctx, fmt.Sprint("max_connections=", 10*fleetMachines))
	if err != nil {
		return err
	}
	defer postgres.Close()
	url, err := postgres.NewDatabase(ctx)
	if err != nil {
		return err
	}
	home := filepath.Join(filepath.Dir(b.home), "viewer")
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	d, err := harness.Serve(ctx, b.bin, append(harness.Env(home), "WHOWAITS_DB="+url))
	if err != nil {
		return err
	}
	defer d.Stop(syscall.SIGTERM)

	var tasks sync.WaitGroup
	defer tasks.Wait()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	machines := make([]*machine, fleetMachines)
	for i := range machines {
		if machines[i], err = simulate(ctx, &tasks, url, fmt.Sprint("machine-", i)); err != nil {
			return err
		}
	}
	for view := (wire.LiveView{}); len(view.Sessions) < fleetMachines*fleetSessions; time.Sleep(100 * time.Millisecond) {
		if view, err = d.Live(ctx); err != nil {
			return err
		}
	}
	events, err := d.Events(ctx)
	if err != nil {
		return err
	}
	defer events.Close()

	var took samples
	for range fleetChanges {
		time.Sleep(rand.N(250 * time.Millisecond))
		began := time.Now()
		o := machines[rand.N(fleetMachines)].change()
		for arrived := false; !arrived; {
			rows, err := events.Next()
			if err != nil {
				return err
			}
			arrived = slices.ContainsFunc(rows, func(l wire.Live) bool { return l.ID == o.SessionID && l.Status == string(o.Status) })
		}
		took = append(took, time.Since(began))
	}
	b.report.spread(fmt.Sprintf("Change on one of %d machines to event received on another", fleetMachines), took, time.Second)
	return nil
}

// machine is a daemon less its sources and its server.
type machine struct {
	hub      *live.Hub
	sessions []session.Observation
}

func simulate(ctx context.Context, tasks *sync.WaitGroup, url, name string) (*machine, error) {
	self := session.Machine{ID: name, Name: name}
	config, err := store.PostgresConfig(url)
	if err != nil {
		return nil, err
	}
	link, err := fleet.NewLink(ctx, config, self)
	if err != nil {
		return nil, err
	}
	history, err := store.Open(ctx, url, self)
	if err != nil {
		return nil, err
	}
	m := &machine{hub: live.New(ctx, live.Options{Store: history, Machine: self, Recording: true, Retention: time.Hour})}
	sharing := fleet.NewSync(link, m.hub, history, func(news store.News) { m.hub.Stored(nil, news.Catalog) })
	history.OnCommit(sharing.Committed)
	for i := range fleetSessions {
		id := fmt.Sprint(name, "-", i)
		m.sessions = append(m.sessions, session.Observation{
			SessionID: id, Holder: id, Source: session.SourceAgent, Client: "claude", Directory: "/src/shop", Status: session.Working, At: session.Now(),
		})
	}
	m.hub.Update("agent", m.sessions)
	tasks.Go(func() {
		var parts sync.WaitGroup
		for _, run := range []func(context.Context){m.hub.Run, link.Run, sharing.Run} {
			parts.Go(func() { run(ctx) })
		}
		parts.Wait()
		link.Pool.Close()
		_ = history.Close()
	})
	return m, nil
}

// change has one of the sessions begin to wait, or go back to work.
func (m *machine) change() session.Observation {
	o := &m.sessions[rand.N(len(m.sessions))]
	o.At = session.Now()
	if o.Status == session.Working {
		o.Status, o.Reason = session.Blocked, session.Permission
	} else {
		o.Status, o.Reason = session.Working, ""
	}
	m.hub.Update("agent", m.sessions)
	return *o
}
