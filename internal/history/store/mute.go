package store

import (
	"context"
	"fmt"
)

// Mutes returns the folders whose sessions send no notifications, in order.
func (s *Store) Mutes(ctx context.Context) (directories []string, err error) {
	err = s.read(ctx, func(t *tx) error {
		var directory string
		directories, err = collect(t, `SELECT directory FROM notify_mutes ORDER BY directory`, nil, &directory, &directory)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list the muted projects: %w", err)
	}
	return directories, nil
}

// SetMute mutes or unmutes a folder.
func (s *Store) SetMute(ctx context.Context, directory string, muted bool) error {
	query := `DELETE FROM notify_mutes WHERE directory = ?`
	if muted {
		query = `INSERT INTO notify_mutes (directory) VALUES (?) ON CONFLICT DO NOTHING`
	}
	if err := s.write(ctx, func(t *tx) error { return t.exec(query, directory) }); err != nil {
		return fmt.Errorf("change the mute of %s: %w", directory, err)
	}
	return nil
}
