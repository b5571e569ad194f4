package store

import (
	"context"

	"whowaits/internal/session"
)

// Spanning returns an agent's sessions on this machine, subagents included, that have
// calls, had begun by to and went on until from at least.
func (s *Store) Spanning(ctx context.Context, client string, from, to session.Time) ([]session.Record, error) {
	// The two lists let sessions_by_client serve it.
	return s.records(ctx, `WHERE listed = 1 AND nested IN (0, 1) AND archived IN (0, 1) AND client = ? AND last_seen >= ?
		AND started_at <= ? AND machine = ? AND calls > 0`, client, from, to, s.machine.ID)
}
