package store

import "context"

// Mutes returns the folders whose sessions send no notifications, in order.
func (s *Store) Mutes(ctx context.Context) ([]string, error) {
	return get(ctx, s, "list the muted projects", func(t *tx) ([]string, error) {
		return selectAll[string](t, `SELECT directory FROM notify_mutes ORDER BY directory`)
	})
}

// SetMute mutes or unmutes a folder.
func (s *Store) SetMute(ctx context.Context, directory string, muted bool) error {
	query := `DELETE FROM notify_mutes WHERE directory = ?`
	if muted {
		query = `INSERT INTO notify_mutes (directory) VALUES (?) ON CONFLICT DO NOTHING`
	}
	return s.exec(ctx, "change the mute of "+directory, query, directory)
}
