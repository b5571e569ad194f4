package store

import (
	"context"
	"errors"
	"fmt"

	"whowaits/internal/session"
)

// Locate gives this machine's sessions that have no directory the one that find returns, given
// the path that their transcript has or had. It comes before Keep, which goes by directories.
func (s *Store) Locate(ctx context.Context, find func(client, transcript string) string) error {
	type unplaced struct{ id, client, transcript string }
	var all []unplaced
	err := s.read(ctx, func(t *tx) (err error) {
		var one unplaced
		all, err = collect(t, `
			SELECT s.id, s.client, c.path FROM sessions s JOIN cursors c ON c.stream = s.id AND c.machine = s.machine
			WHERE s.machine = ? AND s.directory = ''`, []any{t.machine.ID}, &one, &one.id, &one.client, &one.transcript)
		return err
	})
	found := map[string]string{}
	for _, one := range all {
		if directory := find(one.client, one.transcript); directory != "" {
			found[one.id] = directory
		}
	}
	if err == nil && len(found) > 0 {
		err = s.write(ctx, func(t *tx) error { return t.setDirectories(found) })
	}
	if err != nil {
		return fmt.Errorf("find the directories of sessions that have none: %w", err)
	}
	return nil
}

func (t *tx) setDirectories(byID map[string]string) error {
	for id, directory := range byID {
		r, err := t.row(id)
		if err == nil {
			r.Redescribe(session.Details{Directory: directory})
			err = t.save(r)
		}
		if err != nil && !errors.Is(err, session.ErrNotFound) {
			return err
		}
	}
	return nil
}
