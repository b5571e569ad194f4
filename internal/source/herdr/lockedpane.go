package herdr

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"whowaits/internal/session"
)

// lockedPane is one pane's lock and its latest dialog. Whoever reads the dialog or types there
// holds the lock, so that nothing of ours comes between a check and the keys.
type lockedPane struct {
	mu sync.Mutex
	// wait names the pane's present wait: the terminal, which is new after a restart
	// of Herdr, and the stamp.
	wait  string
	seen  map[[sha256.Size]byte]int // how often each dialog has appeared in this wait
	ask   *session.Ask              // as last seen
	spent bool                      // keys were sent for ask
}

// lookLocked reads the pane afresh, and sets ask. After an error ask is as it was.
func (s *lockedPane) lookLocked(ctx context.Context, w *watcher, pane string) error {
	record, err := w.client.agent(ctx, pane)
	var screen session.Screen
	if err == nil && statusOf(record.Status) == session.Blocked {
		screen, err = w.client.screen(ctx, pane)
	}
	if err != nil && !vacated(err) {
		return err
	}
	if wait := fmt.Sprint(record.Terminal, " ", record.Seq); wait != s.wait {
		s.wait, s.seen, s.ask = wait, map[[sha256.Size]byte]int{}, nil
	}
	switch ask, ok := w.layouts.readAsk(record.Kind, screen.Lines); {
	case !ok:
		s.ask = nil
	case s.ask == nil || s.ask.Detail != ask.Detail:
		// Dialogs that follow each other closely share a stamp.
		text := sha256.Sum256([]byte(ask.Detail))
		s.seen[text]++
		id := sha256.Sum256(fmt.Appendf(nil, "%q %q %x %d", w.client.Socket, s.wait, text, s.seen[text]))
		ask.ID, ask.At = fmt.Sprintf("herdr-%x", id[:12]), session.Now()
		s.ask, s.spent = &ask, false
	}
	return nil
}

// vacated reports whether err says that no agent has the pane any more.
func vacated(err error) bool {
	return refused(err, "agent_not_found") || refused(err, "pane_not_found") || refused(err, "agent_not_ready")
}

// paneLocks has the lockedPanes of one Herdr session, by pane id.
type paneLocks struct {
	mu  sync.Mutex
	all map[string]*lockedPane
}

func (s *paneLocks) at(pane string) *lockedPane {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.all == nil {
		s.all = map[string]*lockedPane{}
	}
	if s.all[pane] == nil {
		s.all[pane] = &lockedPane{}
	}
	return s.all[pane]
}

// keep forgets the locks of all other panes.
func (s *paneLocks) keep(panes []*pane) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.all, func(id string, _ *lockedPane) bool {
		return !slices.ContainsFunc(panes, func(p *pane) bool { return p.record.Pane == id })
	})
}

// look reads the dialog of each blocked pane whose agent we know.
func (w *watcher) look(ctx context.Context) {
	w.locks.keep(w.paneSet.panes)
	for _, p := range w.paneSet.panes {
		if !w.paneSet.takesInput || p.status != session.Blocked || w.layouts[p.record.Kind] == nil {
			continue
		}
		s := w.locks.at(p.record.Pane)
		if !s.mu.TryLock() {
			continue
		}
		err := s.lookLocked(ctx, w, p.record.Pane)
		p.ask = s.ask
		s.mu.Unlock()
		if _, answered := errors.AsType[*Error](err); err != nil && !answered {
			return // the next read will tell whether this is an outage
		}
	}
}
