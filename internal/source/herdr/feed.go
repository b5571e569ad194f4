package herdr

import (
	"context"
	"maps"
	"slices"
	"sync"

	"whowaits/internal/session"
)

const feedName = "Herdr sockets"

// feed keeps one watcher running for each Herdr session, and takes input to their panes.
type feed struct {
	socketPaths socketPaths
	machineID   string
	pace        pace
	layouts     layouts
	keyboards   map[string]bool // by agent

	mu       sync.Mutex
	watchers map[string]*watcher // by socket
}

// Name implements agent.Feed.
func (*feed) Name() string { return feedName }

// Run implements agent.Feed. Under its own name it reports nothing, once, when
// the sessions that it found at start have been read, have failed or are late.
func (f *feed) Run(ctx context.Context, sink session.Sink) {
	var running sync.WaitGroup
	defer running.Wait()

	start, cancel := context.WithTimeout(ctx, f.pace.start)
	for _, tried := range f.scan(ctx, sink, &running) {
		select {
		case <-tried:
		case <-start.Done():
		}
	}
	cancel()
	sink.Rebuild(f.Name(), nil)

	for {
		select {
		case <-ctx.Done():
			return
		case <-session.NextTick(f.pace.scan):
			f.scan(ctx, sink, &running)
		}
	}
}

// scan starts a watcher for each socket that has none. For each it returns a
// channel that closes when the watcher has had its first read or has failed.
func (f *feed) scan(ctx context.Context, sink session.Sink, running *sync.WaitGroup) (firsts []chan struct{}) {
	found, _ := f.socketPaths.sockets() // Health tells of a failure
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.watchers == nil {
		f.watchers = map[string]*watcher{}
	}
	for _, herdrSession := range slices.Sorted(maps.Keys(found)) {
		socket := found[herdrSession]
		if f.watchers[socket] != nil {
			continue
		}
		for f.watcherOfLocked(herdrSession) != nil {
			herdrSession = secondName(herdrSession)
		}
		first := make(chan struct{})
		w := &watcher{
			key: f.Name() + ": " + herdrSession, client: Client{socket, f.pace.call}, pace: f.pace, sink: sink, layouts: f.layouts,
			tried: sync.OnceFunc(func() { close(first) }), paneSet: paneSet{herdrSession: herdrSession, machineID: f.machineID, keyboards: f.keyboards},
		}
		w.condition.Store(&condition{herdrSession: herdrSession, socket: socket})
		f.watchers[socket], firsts = w, append(firsts, first)
		running.Go(func() {
			w.run(ctx)
			f.mu.Lock()
			defer f.mu.Unlock()
			delete(f.watchers, socket)
		})
	}
	return firsts
}

func (f *feed) watcherOfLocked(herdrSession string) *watcher {
	for _, w := range f.watchers {
		if w.condition.Load().herdrSession == herdrSession {
			return w
		}
	}
	return nil
}
