package opencode

import (
	"context"
	"errors"
	"path/filepath"
	"sync/atomic"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

const serviceFeedName = "opencode service"

// serviceFeed reports the sessions of version 2's service, and takes answers,
// replies and stops for them.
type serviceFeed struct {
	agent.ServerFeed
	state     string // OpenCode's state folder
	terminals func() []terminal
	watch     atomic.Pointer[watch] // nil while there is no connection
}

func newServiceFeed(env agent.Env) *serviceFeed {
	f := &serviceFeed{state: filepath.Join(env.Dir("XDG_STATE_HOME", ".local", "state"), Name), terminals: findTerminals}
	f.ServerFeed = agent.ServerFeed{
		Label: serviceFeedName, Open: f.open, Patience: callTimeout, Linger: session.Tick, Tries: 3, Fix: fixFor,
		Absent: "not running; version 2 starts it with its first terminal, and version 1 has none",
	}
	return f
}

func fixFor(err error) string {
	if errors.Is(err, agent.ErrNotLoopback) {
		return `run "opencode service unset hostname", or set that to 0.0.0.0`
	}
	return `run "opencode service restart" when no turn is under way; if that does not help, upgrade whowaits`
}

func (f *serviceFeed) open(ctx context.Context, patience time.Duration) (*agent.Connection, error) {
	s, err := findService(filepath.Join(f.state, "service.json"))
	if err != nil {
		return nil, err
	}
	// Events come first, so that nothing falls between them and the snapshot.
	events, err := s.subscribe(ctx, patience, eventTypes)
	if err != nil {
		return nil, err
	}
	w := &watch{service: s, stream: events, threads: threads{}, screens: screens{state: f.state, find: f.terminals}}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := w.snapshot(ctx); err != nil {
		events.close()
		return nil, err
	}
	all := w.observe(0)
	f.watch.Store(w)
	return &agent.Connection{Address: w.address, Sessions: all, Follow: f.follow}, nil
}

func (f *serviceFeed) follow(ctx context.Context, report func([]session.Observation)) error {
	w := f.watch.Load()
	defer w.stream.close()
	defer f.watch.Store(nil)
	for {
		at, err := w.next(ctx)
		if err != nil {
			return err
		}
		report(w.observe(at))
	}
}
