package store

import (
	"context"
	"encoding/json"
	"time"

	"whowaits/internal/session"
)

// Limits returns the newest reading of each allowance on each machine.
func (s *Store) Limits(ctx context.Context) ([]session.Limit, error) {
	return get(ctx, s, "read the usage windows", func(t *tx) (all []session.Limit, err error) {
		var l session.Limit
		var windows []byte
		err = t.each(`
			SELECT l.machine, COALESCE(m.name, ''), l.client, l.folder, l.pool, l.read_at, l.windows
			FROM limits l LEFT JOIN machines m ON m.id = l.machine ORDER BY l.client, l.folder, l.pool, m.name, l.machine`,
			nil, []any{&l.Machine.ID, &l.Machine.Name, &l.Client, &l.Folder, &l.Pool, &l.At, &windows}, func() error {
				all = append(all, l)
				return json.Unmarshal(windows, &all[len(all)-1].Windows)
			})
		return all, err
	})
}

// SaveLimits stores this machine's readings, unless it has newer ones.
func (s *Store) SaveLimits(ctx context.Context, limits []session.Limit) error {
	return s.change(ctx, "store the usage windows", func(t *tx) error {
		t.saveLimits(limits)
		return nil
	})
}

func (t *tx) saveLimits(limits []session.Limit) {
	for _, l := range limits {
		windows, err := json.Marshal(l.Windows)
		t.fail(err)
		t.exec(`
			INSERT INTO limits (machine, client, folder, pool, read_at, windows) VALUES (?, ?, ?, ?, ?, ?)
			ON CONFLICT (machine, client, folder, pool) DO UPDATE SET read_at = excluded.read_at, windows = excluded.windows
			WHERE limits.read_at <= excluded.read_at`,
			t.machine.ID, l.Client, session.Clean(l.Folder), l.Pool, min(l.At, session.Now()), string(windows))
	}
}

// ClaimAlert reports whether the caller is the first, of all machines, to alert of a subject in
// the period that has this end. Readings of one period give ends that differ a little.
func (s *Store) ClaimAlert(ctx context.Context, subject string, end session.Time) (first bool, err error) {
	const slack, kept = 10 * time.Minute, 7 * 24 * time.Hour
	err = s.change(ctx, "store what was notified", func(t *tx) error {
		t.exec(`DELETE FROM alerts WHERE ends_at < ?`, session.Surely().Add(-kept))
		first = !t.exists(`SELECT 1 FROM alerts WHERE subject = ? AND ends_at BETWEEN ? AND ?`, subject, end.Add(-slack), end.Add(slack))
		if first {
			first = t.scan(`INSERT INTO alerts (subject, ends_at) VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING subject`, []any{subject, end}, new(string))
		}
		return nil
	})
	return first && err == nil, err
}
