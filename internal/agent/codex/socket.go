package codex

import (
	"context"
	"path/filepath"
	"sync/atomic"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// linger is how long threads outlast a lost connection, by when a dead daemon's
// locks have been missed too: the transcript must not speak for it in between.
const linger = session.Tick + 100*time.Millisecond

const socketFeedName = "codex daemon socket"

// privateServers is for those who use no terminal, and so never have that daemon.
const privateServers = ". The editor extension and the desktop app do not use it, so only hooks show their waits"

// socketFeed reports the threads of the daemon that Codex's terminals share, and
// takes answers, replies and stops for them.
type socketFeed struct {
	agent.ServerFeed
	socket string
	rules  string                // the file in which Codex saves a lasting approval
	watch  atomic.Pointer[watch] // the latest, which may have stopped
}

func newSocketFeed(home string) agent.Feed {
	f := &socketFeed{
		socket: filepath.Join(home, "app-server-control", "app-server-control.sock"), rules: filepath.Join(home, "rules", "default.rules"),
	}
	f.ServerFeed = agent.ServerFeed{
		Label: socketFeedName, Open: f.open, Patience: callTimeout, Linger: linger, Tries: 1,
		Absent: "its daemon is not running; the first codex in a terminal starts it" + privateServers,
		Fix:    func(error) string { return `run "whowaits setup codex", so that hooks stand in for it` },
	}
	return f
}

func (f *socketFeed) open(ctx context.Context, patience time.Duration) (*agent.Connection, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	c, err := connect(ctx, f.socket, nil)
	if err != nil {
		return nil, err
	}
	w := &watch{conn: c, socket: f.socket, rules: f.rules, threads: threads{}, jobs: make(chan job), stopped: make(chan struct{})}
	if err := w.snapshot(ctx); err != nil {
		c.close()
		return nil, err
	}
	f.watch.Store(w)
	follow := func(ctx context.Context, report func([]session.Observation)) error {
		defer w.close()
		return w.follow(ctx, report)
	}
	return &agent.Connection{Address: f.socket, Sessions: w.threads.observe(0), Follow: follow}, nil
}
