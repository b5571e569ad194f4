package store

import (
	"context"
	"encoding/json"

	"whowaits/internal/session"
)

// NotifyMark says which of a session's needs has been dealt with, so that it is
// not notified again. It holds none of the session's text.
type NotifyMark struct {
	SessionID string         `json:"SessionID"`
	Need      string         `json:"Need"`
	At        session.Time   `json:"At"`
	Asks      []string       `json:"Asks"`    // the ids of the asks that were open
	Wording   string         `json:"Wording"` // a digest of the first one's summary
	Source    session.Source `json:"Witness"` // the row's source, if it had asks that could be answered
	Tag       string         `json:"Tag"`     // of the notification; empty if none was sent
	Reminded  bool           `json:"Reminded"`
}

// NotifyMarks returns this machine's marks.
func (s *Store) NotifyMarks(ctx context.Context) ([]NotifyMark, error) {
	return get(ctx, s, "read what was notified", func(t *tx) (marks []NotifyMark, err error) {
		var m NotifyMark
		var asks []byte
		err = t.each(`SELECT session_id, need, ts, asks, wording, witness, tag, reminded FROM notify_marks WHERE machine = ?`,
			[]any{t.machine.ID}, []any{&m.SessionID, &m.Need, &m.At, &asks, &m.Wording, &m.Source, &m.Tag, &m.Reminded}, func() error {
				marks = append(marks, m)
				return json.Unmarshal(asks, &marks[len(marks)-1].Asks)
			})
		return marks, err
	})
}

// SetNotifyMarks replaces this machine's marks of the given sessions. A nil one is removed.
func (s *Store) SetNotifyMarks(ctx context.Context, marks map[string]*NotifyMark) error {
	return s.change(ctx, "store what was notified", func(t *tx) error {
		for id, m := range marks {
			t.exec(`DELETE FROM notify_marks WHERE session_id = ? AND machine = ?`, id, t.machine.ID)
			if m == nil || t.excluded(id) {
				continue
			}
			asks, err := json.Marshal(m.Asks)
			if err != nil {
				return err
			}
			t.exec(`INSERT INTO notify_marks (session_id, machine, need, ts, asks, wording, witness, tag, reminded) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
				id, t.machine.ID, m.Need, m.At, string(asks), m.Wording, m.Source, m.Tag, m.Reminded)
		}
		return nil
	})
}
