package store

import (
	"context"

	"whowaits/internal/session"
)

// promptColumns are those that a copy of a prompt takes. It is then held.
const promptColumns = `session_id, id, queued_at, device_id, device_name, problem, text, blocks`

// Prompts returns what is queued or held for a session, oldest first.
func (s *Store) Prompts(ctx context.Context, sessionID string) ([]session.QueuedPrompt, error) {
	return s.prompts(ctx, "read the queue of session "+sessionID, `session_id = ?`, sessionID)
}

// TimedPrompts returns those that this machine is to send at a time.
func (s *Store) TimedPrompts(ctx context.Context) ([]session.QueuedPrompt, error) {
	return s.prompts(ctx, "list the timed prompts", `machine = ? AND not_before <> 0 AND resume_by <> 0 AND problem = ''`, s.machine.ID)
}

func (s *Store) prompts(ctx context.Context, doing, condition, value string) ([]session.QueuedPrompt, error) {
	var p session.QueuedPrompt
	return getAll(ctx, s, doing,
		`SELECT `+promptColumns+`, resume_by, not_before, not_before <> 0 AND machine <> ? FROM prompts WHERE `+condition+` ORDER BY queued_at, id`, []any{s.machine.ID, value}, &p,
		&p.SessionID, &p.ID, &p.QueuedAt, &p.DeviceID, &p.DeviceName, &p.Problem, &p.Text, &p.Blocks, &p.ResumeBy, &p.NotBefore, &p.Elsewhere)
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
				t.exec(`INSERT INTO prompts (`+promptColumns+`, resume_by, not_before, machine) VALUES (`+marks(11)+`)`,
					p.SessionID, p.ID, p.QueuedAt, p.DeviceID, p.DeviceName, p.Problem, p.Text, p.Blocks, p.ResumeBy, p.NotBefore, t.machine.ID)
			}
		}
		return nil
	})
}
