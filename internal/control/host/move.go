package host

import (
	"context"
	"log/slog"

	"whowaits/internal/session"
)

// moveLocked follows an agent that has begun a new conversation within s, as on /clear. From
// now on s goes by that conversation's id. Its clients may go on using the one that they know.
func (s *hosted) moveLocked(id string) {
	h, old := s.host, s.id
	if !s.live || id == old || !usableID(id) || h.takenLocked(id) && h.moved[id] != s {
		return
	}
	now, running := h.Now(), s.recorder.turn.Running
	s.cancelAsksLocked()
	onward, back := session.ClearedLinks(old, id, now)
	if running {
		s.recorder.end(session.Message{Kind: session.TurnEnd, At: now, Outcome: session.Cancelled}, nil)
	}
	s.recorder.write(onward)
	s.transcribeLocked()
	s.reportLocked(now)
	for sub := range s.subscribers {
		if sub.follower != nil {
			sub.follower.leaveLocked()
		}
	}

	delete(h.sessions, old)
	delete(h.moved, id)
	h.sessions[id], h.moved[old] = s, s
	s.id, s.createdAt, s.heldSince, s.watermark, s.turnError = id, now, now, 0, nil
	s.name, s.namedByUser, s.recorder, s.history = "", false, recorder{}, history{}
	note := session.Hosting{SessionID: id, Agent: s.child.agent, Directory: s.ws.Dir, SourceType: s.sourceType, SourceID: s.sourceID, CreatedAt: now}
	h.writes.add(func(ctx context.Context) {
		if err := h.Archive.NoteHosting(ctx, note); err != nil {
			slog.Error("cannot store that a session is hosted", "session", id, "error", err)
		}
	})
	if running {
		s.recorder.open(s.running.ID, now)
	}
	s.recorder.write(back)
	s.transcribeLocked()
	s.reportLocked(now)
	for _, p := range s.pending {
		s.tellQueueLocked(p, nil)
	}
	h.Workspaces.Bump(s.ws.Dir)
	s.emitLocked(s.running, "session_moved", fields{"sessionId": id, "previousSessionId": old})
}

// findLocked returns the live session that goes, or once went, by an id.
func (h *Host) findLocked(id string) *hosted {
	if s := h.sessions[id]; s != nil {
		return s
	}
	return h.moved[id]
}

// idsLocked returns all the ids that s has had.
func (s *hosted) idsLocked() []string {
	ids := []string{s.id}
	for id, other := range s.host.moved {
		if other == s {
			ids = append(ids, id)
		}
	}
	return ids
}

func movedTo(id string, s *hosted) error {
	return session.Refuse(session.Conflict, "session_moved", "the session was cleared, and goes on as %s; close that one first to continue this", s.id).
		With("sessionId", id).With("movedTo", s.id)
}
