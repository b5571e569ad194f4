package store

import (
	"cmp"
	"context"
	"errors"

	"whowaits/internal/session"
)

// SavePresence stores what was observed of sessions, creating those that have
// no transcript yet, unless they are kept out.
func (s *Store) SavePresence(ctx context.Context, all []session.Presence) error {
	err := s.writeIfRoom(ctx, func(t *tx) error {
		t.commit.Observed = true
		for _, p := range all {
			r, err := t.admitLive(&s.retention, p.SessionID, p.Directory, p.EndedAt == 0)
			if errors.Is(err, errDeleted) {
				continue
			} else if err != nil {
				return err
			}
			// A session is on the machine that last started it, wherever else its transcript is.
			if p.PID != 0 && p.EndedAt == 0 && (r.PID == 0 || r.EndedAt != 0) {
				r.Machine = t.machine
			}
			r.Client, r.Directory = cmp.Or(r.Client, p.Client), cmp.Or(r.Directory, p.Directory)
			t.place(r, p.Directory, p.Place)
			r.PID, r.EndedAt, r.Attention = cmp.Or(p.PID, r.PID), p.EndedAt, p.Attention
			r.Workspace = cmp.Or(p.Workspace, r.Workspace)
			r.LastSeen = max(r.LastSeen, p.Attention.Watermark)
			t.save(r)
		}
		return nil
	})
	return failedTo("store live sessions", err)
}

// Unseen returns this machine's latest sessions whose result nobody has looked at.
func (s *Store) Unseen(ctx context.Context, limit int) ([]session.Record, error) {
	return s.records(ctx, `WHERE result_at > seen_at AND outcome <> ? AND machine = ? ORDER BY result_at DESC LIMIT ?`,
		session.Cancelled, s.machine.ID, limit)
}

// Subagents returns a session's latest subagents.
func (s *Store) Subagents(ctx context.Context, parentID string, limit int) ([]session.Record, error) {
	return s.records(ctx, `WHERE `+subagentOf+` ORDER BY last_seen DESC LIMIT ?`, parentID, limit)
}
