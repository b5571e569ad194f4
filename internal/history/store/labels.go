package store

import (
	"context"
	"fmt"

	"whowaits/internal/session"
)

// edit applies do to a stored session, and saves it if that changed it. It returns
// session.ErrNotFound if there is no such session.
func (s *Store) edit(ctx context.Context, id string, do func(*tx, *row) error) (change Change, err error) {
	err = s.write(ctx, func(t *tx) error {
		t.deferWrites()
		r, err := t.row(id)
		if err != nil {
			return err
		}
		if err := do(t, r); err != nil {
			return err
		}
		was := r.saved
		if r.Session != was {
			t.save(r)
		}
		change = Change{Record: r.Record, Was: was}
		return nil
	})
	if err != nil {
		return Change{}, fmt.Errorf("edit session %s: %w", id, err)
	}
	return change, nil
}

// Label changes a session's labels by do. It returns session.ErrNotFound, or
// ErrNoGroup if do names a group that the session's folder does not have.
func (s *Store) Label(ctx context.Context, id string, do func(*session.Labels)) (Change, error) {
	return s.edit(ctx, id, func(t *tx, r *row) error {
		do(&r.Labels)
		if r.Archived && r.LastSeen == 0 {
			r.LastSeen = r.FirstSeen // with nothing said, it would be in no list to come back from
		}
		if r.GroupID == r.saved.GroupID {
			return nil
		}
		return t.needGroup(r.Directory, r.GroupID)
	})
}
