package opencode

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

const (
	serviceFeedName = "opencode service"
	// firstWait bounds how long a service that does not answer delays our start.
	firstWait = 2 * time.Second
	// retryEvery spares a service that listens but cannot be understood.
	retryEvery = 10 * time.Second
	// quietFailures is how many tries a service gets to finish starting, or ending.
	quietFailures = 3
)

// serviceFeed reports the sessions of version 2's service, and takes answers and
// replies to them. It never starts the service.
type serviceFeed struct {
	state     string // OpenCode's state folder
	terminals func() []terminal
	shown     []session.Observation // as last reported
	watch     atomic.Pointer[watch] // nil while there is no connection

	mu     sync.Mutex
	health agent.Health
}

func newServiceFeed(env agent.Env) *serviceFeed {
	return &serviceFeed{state: filepath.Join(env.Dir("XDG_STATE_HOME", ".local", "state"), Name), terminals: findTerminals}
}

// Name implements agent.Feed.
func (f *serviceFeed) Name() string { return serviceFeedName }

// Health implements agent.Feed.
func (f *serviceFeed) Health() agent.Health {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.health
}

// Run implements agent.Feed.
func (f *serviceFeed) Run(ctx context.Context, sink session.Sink) {
	send, failures := sink.Rebuild, 0 // send is for the next read that succeeds
	for first := true; ctx.Err() == nil; first = false {
		w, err := f.open(ctx, first)
		var again <-chan time.Time
		switch {
		case err == nil:
			f.follow(ctx, w, send, sink.Update)
			send, failures, again = sink.Rebuild, 0, session.NextTick(session.Tick)
		case ctx.Err() != nil:
		case errors.Is(err, errNoService):
			f.note(agent.Health{State: agent.Absent, Detail: "not running; version 2 starts it with its first terminal, and version 1 has none"})
			if first {
				sink.Rebuild(f.Name(), nil)
			} else if f.shown != nil {
				sink.Update(f.Name(), nil) // they died with it, as we watched
			}
			// Whatever the next service holds will have begun as we watched, too.
			f.shown, send, failures, again = nil, sink.Update, 0, session.NextTick(session.Tick)
		default:
			failures++
			if first || failures >= quietFailures {
				f.note(agent.Health{State: agent.Broken, Detail: err.Error(), Fix: fixFor(err)})
			}
			if first || failures == quietFailures {
				slog.Warn("cannot read live status", "feed", f.Name(), "error", err)
				sink.Rebuild(f.Name(), nil) // an unknown status is better than one that is stuck
				f.shown, send = nil, sink.Rebuild
			}
			again = time.After(min(session.Tick*time.Duration(failures), retryEvery))
		}
		select {
		case <-again:
		case <-ctx.Done():
		}
	}
}

func fixFor(err error) string {
	if errors.Is(err, errNotLoopback) {
		return `run "opencode service unset hostname", or set that to 0.0.0.0`
	}
	return `run "opencode service restart" when no turn is under way; if that does not help, upgrade whowaits`
}

func (f *serviceFeed) open(ctx context.Context, first bool) (*watch, error) {
	s, err := findService(filepath.Join(f.state, "service.json"))
	if err != nil {
		return nil, err
	}
	patience := callTimeout
	if first {
		patience = firstWait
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
	return w, nil
}

// follow reports w's sessions, at first to send and then to update, until its connection or ctx ends.
func (f *serviceFeed) follow(ctx context.Context, w *watch, send, update func(string, []session.Observation)) {
	defer w.stream.close()
	defer f.watch.Store(nil)
	all := w.observe(0)
	f.watch.Store(w)
	f.show(w, send, all)
	for {
		at, err := w.next(ctx)
		if err != nil {
			slog.Debug("lost the connection", "feed", f.Name(), "error", err)
			return
		}
		if all := w.observe(at); !reflect.DeepEqual(all, f.shown) {
			f.show(w, update, all)
		}
	}
}

func (f *serviceFeed) show(w *watch, send func(string, []session.Observation), all []session.Observation) {
	h := agent.Health{State: agent.Healthy, Detail: fmt.Sprintf("%d live at %s", len(all), w.address)}
	if !reflect.DeepEqual(all, f.shown) {
		f.shown, h.Spoke = all, session.Now()
	}
	f.note(h)
	send(f.Name(), all)
}

func (f *serviceFeed) note(h agent.Health) {
	f.mu.Lock()
	defer f.mu.Unlock()
	h.Spoke = max(h.Spoke, f.health.Spoke)
	f.health = h
}
