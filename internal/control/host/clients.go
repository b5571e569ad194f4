package host

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"

	"whowaits/internal/session"
)

// Attachment is what a client learns as it joins a session.
type Attachment struct {
	State
	Client  string
	WasLive bool
	// Settings has the agent's modes, models and configOptions, as it last gave each.
	Settings    map[string]json.RawMessage
	Epoch       string
	LastEventID int64
	Replay      Replay
	Terminals   []Terminal // of the latest prompts, oldest first
}

// attachLocked counts a client in. One that the session does not know gets a new id.
func (s *hosted) attachLocked(client string, wasLive bool) Attachment {
	if s.clients[client] == 0 {
		client = "client_" + uuid.NewString()
	}
	s.clients[client]++
	s.lastUsed = time.Now()
	s.changedLocked()
	return Attachment{
		State: s.stateLocked(), Client: client, WasLive: wasLive, Settings: s.settings.offered,
		Epoch: s.epoch, LastEventID: s.ring.lastID, Replay: s.replayLocked(), Terminals: slices.Clone(s.terminals),
	}
}

// touchLocked notes that a client, or "" for an unnamed one, is still there.
func (s *hosted) touchLocked(client string) error {
	if client != "" && s.clients[client] == 0 {
		return session.Refuse(session.Invalid, "invalid_client_id", "the client %s is not attached to this session", client).
			With("sessionId", s.id).With("clientId", client)
	}
	s.lastUsed = time.Now()
	return nil
}

// knownLocked returns client if it is attached, and "" otherwise.
func (s *hosted) knownLocked(client string) string {
	if s.clients[client] == 0 {
		return ""
	}
	return client
}

// Heartbeat keeps a session from counting as abandoned, and returns the time.
func (h *Host) Heartbeat(id, client string) (session.Time, error) {
	return h.Now(), h.with(id, func(s *hosted) error { return s.touchLocked(client) })
}

// Detach undoes one attach, if there was one. If that closes the session, it waits for that.
func (h *Host) Detach(ctx context.Context, id, client string) {
	h.mu.Lock()
	s := h.findLocked(id)
	if s == nil || s.clients[client] == 0 {
		h.mu.Unlock()
		return
	}
	s.clients[client]--
	if s.clients[client] == 0 {
		delete(s.clients, client)
	}
	s.changedLocked()
	s.closeIfLeftLocked()
	closing := s.closing
	h.mu.Unlock()
	if closing {
		_ = await(ctx, s.gone) // it closes all the same
	}
}

func (s *hosted) unusedLocked() bool {
	return len(s.pending) == 0 && len(s.subscribers) == 0 && s.forks == 0
}

func (s *hosted) closeIfLeftLocked() {
	if len(s.clients) == 0 && s.unusedLocked() {
		s.closeLocked(closedByDetach, "")
	}
}

// reapUntil closes the sessions whose clients left without saying so, until ctx ends.
func (h *Host) reapUntil(ctx context.Context) {
	timeout := h.Settings.IdleTimeout
	var ticks <-chan time.Time
	if timeout > 0 {
		ticks = time.Tick(min(time.Minute, max(timeout/2, time.Millisecond)))
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		h.mu.Lock()
		for _, s := range h.sessions {
			if s.unusedLocked() && len(s.asks) == 0 && time.Since(s.lastUsed) >= timeout {
				s.closeLocked(closedByTimeout, "")
			}
		}
		h.mu.Unlock()
	}
}
