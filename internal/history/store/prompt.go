package store

import (
	"context"

	"whowaits/internal/session"
)

// promptColumns are those that a copy of a prompt takes. It is then held.
const promptColumns = `session_id, id, queued_at, device_id, device_name, problem, text, blocks`

// Prompts returns what is queued or held for a session, oldest first.
func (s *Store) Prompts(ctx context.Context, sessionID string) ([]session.QueuedPrompt, error) {
	var p session.QueuedPrompt
	return getAll(ctx, s, "read the queue of session "+sessionID,
		`SELECT `+promptColumns+`, resume_by FROM prompts WHERE session_id = ? ORDER BY queued_at, id`, []any{sessionID}, &p,
		&p.SessionID, &p.ID, &p.QueuedAt, &p.DeviceID, &p.DeviceName, &p.Problem, &p.Text, &p.Blocks, &p.ResumeBy)
}

// SessionsWithPrompts returns the ids of the sessions that have any.
func (s *Store) SessionsWithPrompts(ctx context.Context) ([]string, error) {
	return get(ctx, s, "list the queues", func(t *tx) ([]string, error) {
		return selectAll[string](t, `SELECT DISTINCT session_id FROM prompts`)
	})
}

// SavePrompts stores or replaces some prompts and removes those with some ids, at once.
// It leaves out the prompts of a session that is deleted or in an excluded folder.
func (s *Store) SavePrompts(ctx context.Context, prompts []session.QueuedPrompt, gone []string) error {
	return s.change(ctx, "store the queue", func(t *tx) error {
		for _, id := range gone {
			t.exec(`DELETE FROM prompts WHERE id = ?`, id)
		}
		for _, p := range prompts {
			t.exec(`DELETE FROM prompts WHERE id = ?`, p.ID)
			if cause := t.tombstone(p.SessionID).cause; cause != causeDeleted && cause != causeExcluded {
				t.exec(`INSERT INTO prompts (`+promptColumns+`, resume_by) VALUES (`+marks(9)+`)`,
					p.SessionID, p.ID, p.QueuedAt, p.DeviceID, p.DeviceName, p.Problem, p.Text, p.Blocks, p.ResumeBy)
			}
		}
		return nil
	})
}
