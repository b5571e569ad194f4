package store

import (
	"context"

	"whowaits/internal/session"
)

// Digest is what the timeline holds of a stretch of time.
type Digest struct {
	// Endings has, newest first, each session's last result or loss in mid-turn.
	Endings []session.Transition
	// WaitedMS sums the parts within the stretch of the Waits that have ended.
	// Unknown counts those among them whose length nobody saw.
	WaitedMS       int64
	Waits, Unknown int
}

// Digest sums up the timeline since a moment, with at most limit endings.
func (s *Store) Digest(ctx context.Context, since session.Time, limit int) (Digest, error) {
	return get(ctx, s, "sum up the timeline", func(t *tx) (d Digest, err error) {
		t.scan(`
			SELECT COALESCE(SUM(CASE WHEN prev_ms > ts - ? THEN ts - ? ELSE prev_ms END), 0), COUNT(*), COUNT(*) - COUNT(prev_ms)
			FROM timeline WHERE ts >= ? AND from_status = 'blocked'`, []any{since, since, since}, &d.WaitedMS, &d.Waits, &d.Unknown)
		d.Endings, err = t.entries(conditions{}.and(`e.id IN (
			SELECT MAX(id) FROM timeline
			WHERE ts >= ? AND (to_status = 'done' OR to_status = 'gone' AND outcome = '' AND from_status IN ('working', 'blocked'))
			GROUP BY session_id)`, since), limit)
		return d, err
	})
}
