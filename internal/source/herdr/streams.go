package herdr

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// globalKinds are the events after which the list of agents may differ. Herdr
// may replay old ones, so each is only a reason to read.
var globalKinds = []string{
	"pane.created", "pane.updated", "pane.moved", "pane.closed", "pane.exited", "pane.agent_detected",
	"tab.closed", "workspace.closed",
}

type subscription struct {
	Type string `json:"type"`
	Pane string `json:"pane_id,omitempty"`
}

// streams is the two event streams of one stretch of being connected: one for
// the global kinds, and one for the status of panes. One goroutine may use it.
type streams struct {
	client Client

	changes chan change // status events, in order; none is dropped
	wake    sys.Signal  // there has been some other event
	failed  chan error  // a stream has ended by itself

	stopGlobal, stopStatus func()
	covered                []subscription // by the status stream
}

func newStreams(client Client) *streams {
	return &streams{
		client: client, stopGlobal: func() {}, stopStatus: func() {},
		changes: make(chan change, 256), wake: sys.NewSignal(), failed: make(chan error, 1),
	}
}

// renew replaces the global stream, and has the next cover replace the other.
func (s *streams) renew(ctx context.Context) error {
	var wanted []subscription
	for _, kind := range globalKinds {
		wanted = append(wanted, subscription{Type: kind})
	}
	s.covered = nil
	return s.replace(ctx, &s.stopGlobal, wanted)
}

// cover sees to it that these agents' status events arrive, and reports whether
// that took a new stream. A new stream says nothing of what came before it.
func (s *streams) cover(ctx context.Context, agents []Agent) (opened bool, err error) {
	var wanted []subscription
	for _, a := range agents {
		wanted = append(wanted, subscription{statusEvent, a.Pane})
	}
	if len(wanted) == 0 {
		s.stopStatus()
		s.covered = nil
	}
	if !slices.ContainsFunc(wanted, func(one subscription) bool { return !slices.Contains(s.covered, one) }) {
		return false, nil
	}
	switch err := s.replace(ctx, &s.stopStatus, wanted); {
	case refused(err, "pane_not_found"):
		return false, nil // it closed since the read, and its event will bring another
	case err != nil:
		return false, err
	}
	s.covered = wanted
	return true, nil
}

// replace opens a stream, and only then stops the one that it replaces.
func (s *streams) replace(ctx context.Context, stop *func(), wanted []subscription) error {
	conn, err := s.client.open(ctx, "events.subscribe", map[string]any{"subscriptions": wanted}, nil)
	if err != nil {
		return err
	}
	(*stop)()
	ctx, cancel := context.WithCancel(ctx)
	var reader sync.WaitGroup
	reader.Go(func() {
		if err := s.relay(ctx, conn); ctx.Err() == nil {
			select {
			case s.failed <- fmt.Errorf("event stream: %w", err):
			default: // the other stream failed first
			}
		}
	})
	*stop = func() {
		cancel()
		conn.close()
		reader.Wait()
	}
	return nil
}

func (s *streams) relay(ctx context.Context, conn *connection) error {
	for {
		f, err := conn.next()
		if err != nil {
			return err
		}
		c, ok := f.change()
		if !ok {
			s.wake.Raise()
			continue
		}
		c.at = session.Now()
		select {
		case s.changes <- c:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// drain returns the status events that are waiting.
func (s *streams) drain() (waiting []change) {
	for range len(s.changes) {
		waiting = append(waiting, <-s.changes)
	}
	return waiting
}

func (s *streams) close() {
	s.stopGlobal()
	s.stopStatus()
}
