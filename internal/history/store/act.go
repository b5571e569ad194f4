package store

import (
	"context"

	"whowaits/internal/session"
)

// AddAct records an answer or a reply, unless its session is in an excluded folder.
func (s *Store) AddAct(ctx context.Context, a session.Act) error {
	return s.change(ctx, "record an answer in session "+a.SessionID, func(t *tx) error {
		if t.excluded(a.SessionID) {
			return nil
		}
		// No two of a session share a time, so a time is a cursor.
		var latest session.Time
		t.scan(`SELECT COALESCE(MAX(ts), 0) FROM acts WHERE session_id = ?`, []any{a.SessionID}, &latest)
		t.exec(`INSERT INTO acts (ts, session_id, device_id, device_name, decision, ask_id, summary, text) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			max(a.At, latest+1), a.SessionID, a.DeviceID, a.DeviceName, a.Decision, a.AskID, a.Summary, a.Text)
		return nil
	})
}

// Acts returns a session's acts, newest first, from before a moment unless that is zero.
// If any decisions are given, it returns only those.
func (s *Store) Acts(ctx context.Context, sessionID string, before session.Time, limit int, only ...session.Decision) ([]session.Act, error) {
	matching := conditions{}.and(`session_id = ?`, sessionID)
	if before != 0 {
		matching = matching.and(`ts < ?`, before)
	}
	if len(only) > 0 {
		matching = matching.and(`decision IN (`+marks(len(only))+`)`, anys(only)...)
	}
	var a session.Act
	return getAll(ctx, s, "read the answers in session "+sessionID,
		`SELECT ts, session_id, device_id, device_name, decision, ask_id, summary, text FROM acts`+
			matching.where()+` ORDER BY ts DESC LIMIT ?`, append(matching.args, limit), &a,
		&a.At, &a.SessionID, &a.DeviceID, &a.DeviceName, &a.Decision, &a.AskID, &a.Summary, &a.Text)
}
