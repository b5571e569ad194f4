package terminal

import (
	"context"
	"strings"
	"sync"

	"whowaits/internal/session"
)

// paneLocks lets one caller at a time type into each pane.
type paneLocks struct {
	mu   sync.Mutex
	held map[session.Terminal]chan struct{} // closed on release
}

// paneKey is the same for every name of one pane.
func paneKey(t session.Terminal) session.Terminal {
	if t.Kind == session.Tmux { // its names all end in its id
		t.Target = t.Target[strings.LastIndexByte(t.Target, '%')+1:]
	}
	return session.Terminal{Kind: t.Kind, Socket: t.Socket, Target: t.Target}
}

// lock waits for a pane, or until ctx ends.
func (l *paneLocks) lock(ctx context.Context, t session.Terminal) (unlock func(), err error) {
	pane := paneKey(t)
	for {
		released, taken := l.try(pane)
		if taken {
			return func() { l.release(pane) }, nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, errPaneInUse
		}
	}
}

func (l *paneLocks) try(pane session.Terminal) (released chan struct{}, taken bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if released, held := l.held[pane]; held {
		return released, false
	}
	if l.held == nil {
		l.held = map[session.Terminal]chan struct{}{}
	}
	l.held[pane] = make(chan struct{})
	return nil, true
}

func (l *paneLocks) release(pane session.Terminal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.held[pane])
	delete(l.held, pane)
}
