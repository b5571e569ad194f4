package store

import (
	"context"
	"maps"
	"slices"

	"whowaits/internal/session"
)

// Locate gives this machine's sessions that have no directory the one that find returns, given
// the path that their transcript has or had. It comes before Keep, which goes by directories.
func (s *Store) Locate(ctx context.Context, find func(client, transcript string) string) error {
	var one struct{ id, client, transcript string }
	const doing = "find the directories of sessions that have none"
	all, err := getAll(ctx, s, doing, `
		SELECT s.id, s.client, c.path FROM sessions s JOIN cursors c ON c.stream = s.id AND c.machine = s.machine
		WHERE s.machine = ? AND s.directory = ''`, []any{s.machine.ID}, &one, &one.id, &one.client, &one.transcript)
	found := map[string]string{}
	for _, one := range all {
		if directory := find(one.client, one.transcript); directory != "" {
			found[one.id] = directory
		}
	}
	if err != nil || len(found) == 0 {
		return err
	}
	return s.change(ctx, doing, func(t *tx) error {
		for r := range t.stored(slices.Collect(maps.Keys(found))...) {
			r.Redescribe(session.Details{Directory: found[r.ID]})
			t.save(r)
		}
		return nil
	})
}
