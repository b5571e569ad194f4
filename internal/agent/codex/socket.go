package codex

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
	// linger is how long threads outlast a lost connection, by when a dead daemon's
	// locks have been missed too: the transcript must not speak for it in between.
	linger = session.Tick + 100*time.Millisecond
	// retryEvery spares a daemon that listens but cannot be understood.
	retryEvery = 10 * time.Second
	// firstWait bounds how long a daemon that does not answer delays our start.
	firstWait = 2 * time.Second
)

const socketFeedName = "codex daemon socket"

// privateServers is for those who use no terminal, and so never have that daemon.
const privateServers = ". The editor extension and the desktop app do not use it, so only hooks show their waits"

// socketFeed reports the threads of the daemon that Codex's terminals share, and
// takes answers and replies to them.
type socketFeed struct {
	socket string
	shown  []session.Observation // as last reported
	watch  atomic.Pointer[watch] // the latest, which may have stopped

	mu     sync.Mutex
	health agent.Health
}

func newSocketFeed(home string) agent.Feed {
	return &socketFeed{socket: filepath.Join(home, "app-server-control", "app-server-control.sock")}
}

// Name implements agent.Feed.
func (f *socketFeed) Name() string { return socketFeedName }

// Health implements agent.Feed.
func (f *socketFeed) Health() agent.Health {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.health
}

// Run implements agent.Feed.
func (f *socketFeed) Run(ctx context.Context, sink session.Sink) {
	send, failures := sink.Rebuild, 0 // send is for the next read that succeeds
	for patience := firstWait; ctx.Err() == nil; patience = callTimeout {
		w, err := f.open(ctx, patience)
		var again <-chan time.Time
		switch {
		case err == nil:
			f.watch.Store(w)
			f.show(send, w.threads.observe(0))
			err = w.follow(ctx, func(all []session.Observation) {
				if !reflect.DeepEqual(all, f.shown) {
					f.show(sink.Update, all)
				}
			})
			w.close()
			slog.Debug("lost the connection", "feed", f.Name(), "error", err)
			send, failures, again = sink.Rebuild, 0, time.After(linger)
		case ctx.Err() != nil:
		case errors.Is(err, errNoDaemon):
			f.note(agent.Health{State: agent.Absent, Detail: "its daemon is not running; the first codex in a terminal starts it" + privateServers})
			if patience == firstWait {
				sink.Rebuild(f.Name(), nil)
			} else if f.shown != nil {
				sink.Update(f.Name(), nil) // they died with it, as we watched
			}
			// Whatever the next daemon holds will have begun as we watched, too.
			f.shown, send, failures, again = nil, sink.Update, 0, session.NextTick(session.Tick)
		default:
			f.note(agent.Health{State: agent.Broken, Detail: err.Error(), Fix: `run "whowaits setup codex", so that hooks stand in for it`})
			failures++
			if failures == 1 {
				slog.Warn("cannot read live status", "feed", f.Name(), "error", err)
				sink.Rebuild(f.Name(), nil) // weaker sources are better than a status that is stuck
			}
			f.shown, send, again = nil, sink.Rebuild, time.After(min(session.Tick*time.Duration(failures), retryEvery))
		}
		select {
		case <-again:
		case <-ctx.Done():
		}
	}
}

func (f *socketFeed) open(ctx context.Context, patience time.Duration) (*watch, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	c, err := connect(ctx, f.socket)
	if err != nil {
		return nil, err
	}
	w := &watch{conn: c, socket: f.socket, threads: threads{}, jobs: make(chan job), stopped: make(chan struct{})}
	if err := w.snapshot(ctx); err != nil {
		c.close()
		return nil, err
	}
	return w, nil
}

func (f *socketFeed) show(send func(string, []session.Observation), all []session.Observation) {
	h := agent.Health{State: agent.Healthy, Detail: fmt.Sprintf("%d live at %s", len(all), f.socket)}
	if !reflect.DeepEqual(all, f.shown) {
		f.shown, h.Spoke = all, session.Now()
	}
	f.note(h)
	send(f.Name(), all)
}

func (f *socketFeed) note(h agent.Health) {
	f.mu.Lock()
	defer f.mu.Unlock()
	h.Spoke = max(h.Spoke, f.health.Spoke)
	f.health = h
}
