package store

import (
	"context"
	"fmt"

	"whowaits/internal/session"
)

// errDeleted says that a session has a tombstone.
var errDeleted = fmt.Errorf("it was deleted: %w", session.ErrNotFound)

// Delete removes all that is stored of a session, of its subagents and of the MCP
// processes that served it, and keeps them from being stored again. It returns
// session.ErrNotFound if there is no such session.
func (s *Store) Delete(ctx context.Context, id string) error {
	err := s.write(ctx, func(t *tx) error {
		r, err := t.row(id)
		if err != nil {
			return err
		}
		in := ingestion{tx: t}
		if err := in.bury(r, tombstone{cause: causeDeleted}); err != nil {
			return err
		}
		if err := t.settle(in.unsettled); err != nil {
			return err
		}
		var deleted []fact
		for _, id := range t.commit.Destroyed {
			deleted = append(deleted, fact{Deleted: id})
		}
		s.forgotten.note(deleted...)
		return nil
	})
	if err != nil {
		return fmt.Errorf("delete session %s: %w", id, err)
	}
	return nil
}

// bury replaces r, and all that is part of it, with tombstones. Unless the user
// deleted it, it is only hidden for now, and what another machine keeps stays.
func (in *ingestion) bury(r *row, ts tombstone) error {
	if ts.cause != causeDeleted && r.key != 0 {
		if keeper, err := in.otherKeeper(r); err != nil {
			return err
		} else if keeper.ID != "" {
			return in.leaveTo(keeper, r, ts)
		}
	}
	if err := in.setTombstone(r, ts); err != nil {
		return err
	}
	if err := in.hideOrDestroy(r, ts); err != nil {
		return err
	}
	if err := in.erase(r); err != nil {
		return err
	}
	if err := in.remove(r); err != nil {
		return err
	}
	for _, query := range []string{
		`DELETE FROM notify_marks WHERE session_id = ?`,
		`DELETE FROM timeline WHERE session_id = ?`,
		`DELETE FROM acts WHERE session_id = ?`,
		`DELETE FROM notify_log WHERE session_id = ?`,
		`DELETE FROM cursors WHERE stream = ?`,
	} {
		if err := in.exec(query, r.ID); err != nil {
			return err
		}
	}
	return in.buryParts(r, ts)
}

// leaveTo makes r another machine's, and keeps this one from adding to it.
func (in *ingestion) leaveTo(keeper session.Machine, r *row, ts tombstone) error {
	if left, err := in.deleted(r.ID); left || err != nil {
		return err
	}
	r.Machine = keeper
	if err := in.save(r); err != nil {
		return err
	}
	if err := in.addTombstone(r.ID, ts, ""); err != nil {
		return err
	}
	if err := in.hideOurPart(r, ts); err != nil {
		return err
	}
	if err := in.exec(`DELETE FROM timeline WHERE session_id = ? AND machine = ?`, r.ID, in.machine.ID); err != nil {
		return err
	}
	// From a cursor of its own, a machine reads on without asking for a tombstone.
	if err := in.exec(`UPDATE cursors SET machine = '' WHERE stream = ? AND machine = ?`, r.ID, in.machine.ID); err != nil {
		return err
	}
	return in.buryParts(r, ts)
}

func (in *ingestion) buryParts(r *row, ts tombstone) error {
	for _, clause := range []string{`WHERE listed = 1 AND parent_id = ?`, `WHERE joined_to = ? AND joined_to <> ''`} {
		parts, err := in.rows(clause, r.ID)
		if err != nil {
			return err
		}
		for _, part := range parts {
			if err := in.bury(part, ts.ofPart(r.ID)); err != nil {
				return err
			}
		}
	}
	return nil
}

// remove takes r out of the table and the totals.
func (t *tx) remove(r *row) error {
	left := session.Session{ID: r.ID, Details: session.Details{ParentID: r.saved.ParentID, JoinedTo: r.saved.JoinedTo}}
	t.noteChange(&r.saved, &session.Record{Session: left})
	t.pendingFor(r.ID).removed = true
	var one int
	if found, err := t.one(`DELETE FROM sessions WHERE id = ? RETURNING 1`, []any{r.ID}, &one); !found {
		return err
	}
	if err := t.dropTexts(r.key, titleSeq, titleSeq); err != nil {
		return err
	}
	return t.moveTotals(&r.saved, &session.Session{})
}

// deleted reports whether this machine must store nothing under id.
func (t *tx) deleted(id string) (bool, error) {
	if len(id) > maxID {
		return true, nil
	}
	ts, err := t.tombstone(id)
	return ts.cause != "", err
}

// refuseDeleted returns errDeleted if id has a tombstone.
func (t *tx) refuseDeleted(id string) error {
	deleted, err := t.deleted(id)
	if deleted {
		return errDeleted
	}
	return err
}
