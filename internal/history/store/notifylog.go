package store

import (
	"context"

	"whowaits/internal/session"
)

// NotifyLogSize is how many entries the log of notifications keeps.
const NotifyLogSize = 2000

// NotifyEntry says what became of a notification, or why none was sent.
type NotifyEntry struct {
	ID                int64 // zero until stored
	At                session.Time
	SessionID         string
	Kind, Title, Body string
	Result, Reason    string
	Channel, Target   string // empty if it reached no channel
}

// AppendNotifyLog stores entries, except those of deleted sessions, and sheds the oldest.
func (s *Store) AppendNotifyLog(ctx context.Context, entries []NotifyEntry) error {
	return s.change(ctx, "log notifications", func(t *tx) error {
		for _, e := range entries {
			if t.deleted(e.SessionID) {
				continue
			}
			t.exec(`INSERT INTO notify_log (ts, session_id, kind, title, body, result, reason, channel, target) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
				e.At, e.SessionID, e.Kind, e.Title, e.Body, e.Result, e.Reason, e.Channel, e.Target)
		}
		t.exec(`DELETE FROM notify_log WHERE id <= (SELECT MAX(id) FROM notify_log) - ?`, NotifyLogSize)
		return nil
	})
}

// NotifyLog returns entries, newest first, from before an id unless that is zero.
func (s *Store) NotifyLog(ctx context.Context, before int64, limit int) ([]NotifyEntry, error) {
	var matching conditions
	if before != 0 {
		matching = matching.and(`id < ?`, before)
	}
	var e NotifyEntry
	return getAll(ctx, s, "read the log of notifications",
		`SELECT id, ts, session_id, kind, title, body, result, reason, channel, target FROM notify_log`+
			matching.where()+` ORDER BY id DESC LIMIT ?`, append(matching.args, limit), &e,
		&e.ID, &e.At, &e.SessionID, &e.Kind, &e.Title, &e.Body, &e.Result, &e.Reason, &e.Channel, &e.Target)
}

// MoveNotifyLog gives a placeholder's entries from a moment on to the real session.
func (s *Store) MoveNotifyLog(ctx context.Context, placeholder, sessionID string, since session.Time) error {
	return s.exec(ctx, "give the notifications of "+placeholder+" to "+sessionID,
		`UPDATE notify_log SET session_id = ? WHERE session_id = ? AND ts >= ?`, sessionID, placeholder, since)
}
