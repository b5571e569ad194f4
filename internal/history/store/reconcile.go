package store

import (
	"context"
	"errors"
	"fmt"

	"whowaits/internal/session"
)

// WriteDownIn has deletions and revocations kept in f too. Call it before the store is shared.
func (s *Store) WriteDownIn(f *Forgotten) { s.forgotten = f }

// WasDeleted reports, from memory, whether the user is known to have deleted a session.
func (s *Store) WasDeleted(id string) bool { return s.forgotten.Deleted(id) }

// censusName says whose devices a census counts.
func (s *Store) censusName() string {
	if s.database.remote {
		return s.database.name
	}
	return s.machine.ID
}

// Reconcile makes the database and the Forgotten agree: each gets the deletions and
// revocations that only the other has. Connect calls it.
func (s *Store) Reconcile(ctx context.Context) error {
	if s.forgotten.path == "" {
		return nil
	}
	var news, undone []fact
	err := s.read(ctx, func(t *tx) (err error) {
		news, undone, err = s.differences(t)
		return err
	})
	if err == nil && len(news)+len(undone) > 0 {
		err = s.write(ctx, func(t *tx) error {
			for _, one := range news {
				if one.Deleted != "" { // on another machine, or in format 1
					t.commit.Destroyed = append(t.commit.Destroyed, one.Deleted)
				}
			}
			t.redo(undone)
			return nil
		})
	}
	if err != nil {
		return fmt.Errorf("apply the record of deletions: %w", err)
	}
	s.forgotten.note(append(news, undone...)...)
	return nil
}

// differences returns what only the database says, and what it has yet to be told.
func (s *Store) differences(t *tx) (news, undone []fact, err error) {
	census := fact{CensusOf: s.censusName()}
	found := t.scan(`SELECT taken_at, device_ids FROM census`, nil, &census.TakenAt, &census.Devices)
	if found {
		s.forgotten.note(census)
	}
	var one fact
	stored := map[fact]bool{}
	err = t.each(`SELECT id, '' FROM tombstones WHERE cause = 'deleted' UNION ALL SELECT '', device_id FROM revocations`,
		nil, []any{&one.Deleted, &one.Revoked}, func() error {
			stored[one] = true
			if !s.forgotten.has(one) {
				news = append(news, one)
			}
			return nil
		})
	for _, one := range s.forgotten.all() {
		if one.Deleted+one.Revoked != "" && !stored[one] {
			undone = append(undone, one)
		}
	}
	var id string
	var pairedAt session.Time
	return news, undone, errors.Join(err, t.each(`SELECT id, created_at FROM devices`, nil, []any{&id, &pairedAt}, func() error {
		if s.forgotten.missed(s.censusName(), id, pairedAt) {
			undone = append(undone, fact{Revoked: id})
		}
		return nil
	}))
}

// redo deletes sessions and revokes devices.
func (t *tx) redo(facts []fact) {
	for _, one := range facts {
		t.deleteDevice(one.Revoked)
		if one.Deleted != "" {
			t.deleteAny(one.Deleted)
		}
	}
}

// holds reports whether the database has any words of a session.
func (t *tx) holds(id string) bool {
	return t.exists(`
		SELECT 1 FROM sessions WHERE id = ? UNION ALL SELECT 1 FROM hidden WHERE id = ?
		UNION ALL SELECT 1 FROM timeline WHERE session_id = ? UNION ALL SELECT 1 FROM acts WHERE session_id = ?
		UNION ALL SELECT 1 FROM prompts WHERE session_id = ?`, id, id, id, id, id)
}

// deleteAny is Delete for a session that may be hidden, or not stored at all.
func (t *tx) deleteAny(id string) {
	if !t.holds(id) {
		t.addTombstone(id, tombstone{cause: causeDeleted}, "")
		return
	}
	r, err := t.rowOrBlank(id)
	t.fail(err)
	if err == nil {
		t.bury(r, tombstone{cause: causeDeleted})
	}
}
