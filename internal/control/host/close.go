package host

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"whowaits/internal/control/acp"
	"whowaits/internal/control/watchdog"
	"whowaits/internal/session"
)

// The reasons that session_closed gives.
const (
	closedByClient   = "client_close"
	closedByDetach   = "last_client_detached"
	closedByTimeout  = "idle_timeout"
	closedByDrain    = "workspace_changed"
	closedByShutdown = "daemon_shutdown"
)

// haltNotices tell of a turn that was ended by a close which no user asked for.
var haltNotices = map[string]string{
	closedByDrain:    "Interrupted because the workspace was changed",
	closedByShutdown: "Interrupted because whowaits was stopped or restarted",
}

// noteCrash tells in each session that was left running why its turn ended.
func (h *Host) noteCrash() {
	const lag = 5 * time.Second // the agent may have recorded the turn's prompt after it was last seen
	for id, seen := range h.LeftRunning {
		h.writes.transcribe(id, session.Details{}, []session.Message{
			{Kind: session.Notice, At: min(seen.Add(lag), h.Now()), Text: "Interrupted because whowaits ended unexpectedly", Purpose: session.Halted},
		})
	}
}

// storeTime is how long a closing session waits for its watermark to be stored.
const storeTime = 2 * time.Second

// Close ends a session for all its clients, and returns once it is no longer live.
func (h *Host) Close(ctx context.Context, id, client string) error {
	h.mu.Lock()
	s := h.findLocked(id)
	if s == nil {
		h.mu.Unlock()
		return session.ErrNotFound
	}
	s.closeLocked(closedByClient, s.knownLocked(client))
	h.mu.Unlock()
	return await(ctx, s.gone)
}

// Retire closes a session if it is hosted, and keeps it from being restored until release is called.
func (h *Host) Retire(ctx context.Context, id string) (release func()) {
	h.mu.Lock()
	h.retiring[id]++
	o := h.restoringLocked(id)
	if o != nil {
		o.abort(beingArchived(id))
	}
	h.mu.Unlock()
	// These fail only if the session is not hosted, or the caller has left.
	if o != nil {
		_ = await(ctx, o.done)
	}
	if h.Hosts(id) && h.Close(ctx, id, "") == nil {
		_ = h.Flush(ctx)
	}
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.retiring[id]--
		if h.retiring[id] == 0 {
			delete(h.retiring, id)
		}
	}
}

// drain ends all that runs or is opening in the folders that within accepts, and waits for that.
func (h *Host) drain(ctx context.Context, reason string, within func(dir string) bool) {
	var ends []chan struct{}
	h.mu.Lock()
	for o := range h.openings {
		if within(o.ws.Dir) {
			o.abort(stopping())
			ends = append(ends, o.done)
		}
	}
	for _, s := range h.sessions {
		if within(s.ws.Dir) {
			s.closeLocked(reason, "")
			ends = append(ends, s.gone)
		}
	}
	for _, c := range h.children {
		if within(c.dir) {
			ends = append(ends, c.gone)
		}
	}
	h.mu.Unlock()
	for _, end := range ends {
		_ = await(ctx, end) // they end all the same
	}
}

func stopping() error {
	return session.Refuse(session.Unavailable, "workspace_runtime_unavailable", "the workspace's sessions are being closed").Retry(time.Second)
}

func (s *hosted) closeLocked(reason, client string) {
	last := fields{"sessionId": s.id, "reason": reason}
	if client != "" {
		last["closedBy"] = client
	}
	told := Ending{Text: "This session was closed."}
	if reason == closedByShutdown {
		told.Text = "This session was closed when whowaits stopped."
	}
	s.endLocked(ending{stopReason: cancelled, halted: haltNotices[reason]}, told, &Event{Type: "session_closed", Originator: client, Data: encode(last)})
}

func (s *hosted) diedLocked(exit watchdog.Exit, why error) {
	last := fields{"sessionId": s.id, "reason": "channel_closed", "exitCode": nil, "signalCode": orNull(exit.Signal)}
	how := "exited"
	if exit.Code >= 0 {
		last["exitCode"], how = exit.Code, fmt.Sprint("exited with code ", exit.Code)
	}
	if exit.Signal != "" {
		how = "was ended by " + exit.Signal
	}
	s.endLocked(ending{failure: &Failure{Message: why.Error()}}, Ending{true, "The agent’s process " + how + "."}, &Event{Type: "session_died", Data: encode(last)})
}

// endLocked gives each prompt its terminal now, and has s retired in the background.
func (s *hosted) endLocked(end ending, told Ending, last *Event) {
	if s.closing {
		return
	}
	s.closing, s.ending = true, told
	var stopped <-chan struct{}
	if p := s.running; p != nil {
		s.interruptLocked("")
		stopped = p.answered
	}
	s.cancelAsksLocked()
	for _, p := range slices.Clone(s.pending) {
		s.finishLocked(p, end)
	}
	s.leaveLocked(stopped)
	s.host.tasks.Go(func() { s.retire(last) })
}

// retire drops the live entry, once a list can do without it.
func (s *hosted) retire(last *Event) {
	h := s.host
	ctx, cancel := context.WithTimeout(context.Background(), storeTime)
	defer cancel()
	// LiveView.Flush may wait for an earlier write, whatever its context says.
	stored := make(chan struct{})
	h.tasks.Go(func() {
		defer close(stored)
		if h.Flush(ctx) != nil || h.LiveView.Flush(ctx) != nil {
			slog.Warn("closing a session before its last turn is stored", "session", s.id)
		}
	})
	_ = await(ctx, stored) // the LiveView stores it later

	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.sessions, s.id)
	maps.DeleteFunc(h.moved, func(_ string, other *hosted) bool { return other == s })
	s.changedLocked()
	h.reportAllLocked()
	h.Workspaces.Bump(s.ws.Dir)
	s.publishLocked(last)
	for sub := range s.subscribers {
		sub.ended = true
	}
	s.subscribers = nil
	close(s.gone)
}

// leaveLocked has the agent let go of s, and closes s.released once it has or is
// past waiting for. stopped, unless nil, is closed when the agent has ended its turn.
func (s *hosted) leaveLocked(stopped <-chan struct{}) {
	h, c := s.host, s.child
	delete(c.sessions, s.agentID)
	for _, id := range s.idsLocked() {
		h.leaving[id] = s
	}
	if c.can.close {
		closed := make(chan struct{})
		c.conn.Call("session/close", fields{"sessionId": s.agentID}, func(acp.Message) { close(closed) })
		stopped = closed
	}
	// The last session's child need not answer: its end is its way of letting go.
	limit := h.CancelTimeout
	if len(c.sessions) == 0 {
		limit = min(limit, time.Second)
	}
	h.tasks.Go(func() {
		if stopped != nil {
			select {
			case <-stopped:
			case <-c.exited:
			case <-time.After(limit):
			}
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		maps.DeleteFunc(h.leaving, func(_ string, other *hosted) bool { return other == s })
		h.filter.release(s.agentID)
		c.releaseLocked()
		close(s.released)
	})
}
