package store

import (
	"context"
	"fmt"
	"strings"

	"whowaits/internal/session"
)

// AddAct records an answer or a reply, unless its session is in an excluded folder.
func (s *Store) AddAct(ctx context.Context, a session.Act) error {
	err := s.write(ctx, func(t *tx) error {
		if out, err := t.excluded(a.SessionID); out || err != nil {
			return err
		}
		// No two of a session share a time, so a time is a cursor.
		var latest session.Time
		if _, err := t.one(`SELECT COALESCE(MAX(ts), 0) FROM acts WHERE session_id = ?`, []any{a.SessionID}, &latest); err != nil {
			return err
		}
		return t.exec(`INSERT INTO acts (ts, session_id, device_id, device_name, decision, ask_id, summary, text) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			max(a.At, latest+1), a.SessionID, a.DeviceID, a.DeviceName, a.Decision, a.AskID, a.Summary, a.Text)
	})
	if err != nil {
		return fmt.Errorf("record an answer in session %s: %w", a.SessionID, err)
	}
	return nil
}

// Acts returns a session's acts, newest first, from before a moment unless that is zero.
// If any decisions are given, it returns only those.
func (s *Store) Acts(ctx context.Context, sessionID string, before session.Time, limit int, only ...session.Decision) (acts []session.Act, err error) {
	matching := conditions{}.and(`session_id = ?`, sessionID)
	if before != 0 {
		matching = matching.and(`ts < ?`, before)
	}
	if len(only) > 0 {
		args := make([]any, len(only))
		for i, decision := range only {
			args[i] = decision
		}
		matching = matching.and(`decision IN (?`+strings.Repeat(", ?", len(only)-1)+`)`, args...)
	}
	err = s.read(ctx, func(t *tx) error {
		var a session.Act
		acts, err = collect(t, `SELECT ts, session_id, device_id, device_name, decision, ask_id, summary, text FROM acts`+
			matching.where()+` ORDER BY ts DESC LIMIT ?`, append(matching.args, limit), &a,
			&a.At, &a.SessionID, &a.DeviceID, &a.DeviceName, &a.Decision, &a.AskID, &a.Summary, &a.Text)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the answers in session %s: %w", sessionID, err)
	}
	return acts, nil
}
