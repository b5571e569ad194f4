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
	return s.change(ctx, "delete session "+id, func(t *tx) error {
		r, err := t.row(id)
		if err != nil {
			return err
		}
		t.bury(r, tombstone{cause: causeDeleted})
		t.settle()
		if t.err != nil { // what is written down next is for good
			return t.err
		}
		var deleted []fact
		for _, id := range t.commit.Destroyed {
			deleted = append(deleted, fact{Deleted: id})
		}
		s.forgotten.note(deleted...)
		return nil
	})
}

// bury replaces r, and all that is part of it, with tombstones. Unless the user
// deleted it, it is only hidden for now, and what another machine keeps stays.
func (t *tx) bury(r *row, ts tombstone) {
	if ts.cause != causeDeleted && r.key != 0 {
		if keeper := t.otherKeeper(r); keeper.ID != "" {
			t.leaveTo(keeper, r, ts)
			return
		}
	}
	t.setTombstone(r, ts)
	t.hideOrDestroy(r, ts)
	t.erase(r)
	t.remove(r)
	for _, table := range []string{"notify_marks", "timeline", "acts", "prompts", "notify_log"} {
		t.exec(`DELETE FROM `+table+` WHERE session_id = ?`, r.ID)
	}
	t.exec(`DELETE FROM cursors WHERE stream = ?`, r.ID)
	t.buryParts(r, ts)
}

// leaveTo makes r another machine's, and keeps this one from adding to it.
func (t *tx) leaveTo(keeper session.Machine, r *row, ts tombstone) {
	if t.deleted(r.ID) { // it has been left already
		return
	}
	r.Machine = keeper
	t.save(r)
	t.addTombstone(r.ID, ts, "")
	t.hideOurPart(r, ts)
	t.exec(`DELETE FROM timeline WHERE session_id = ? AND machine = ?`, r.ID, t.machine.ID)
	// From a cursor of its own, a machine reads on without asking for a tombstone.
	t.exec(`UPDATE cursors SET machine = '' WHERE stream = ? AND machine = ?`, r.ID, t.machine.ID)
	t.buryParts(r, ts)
}

func (t *tx) buryParts(r *row, ts tombstone) {
	for _, clause := range []string{`WHERE ` + subagentOf, `WHERE joined_to = ? AND joined_to <> ''`} {
		parts, err := t.rows(clause, r.ID)
		t.fail(err)
		for _, part := range parts {
			t.bury(part, ts.ofPart(r.ID))
		}
	}
}

// remove takes r out of the table and the totals.
func (t *tx) remove(r *row) {
	left := session.Session{ID: r.ID, Details: session.Details{ParentID: r.saved.ParentID, JoinedTo: r.saved.JoinedTo}}
	t.noteChange(&r.saved, &session.Record{Session: left})
	t.pendingFor(r.ID).removed = true
	found := t.exists(`DELETE FROM sessions WHERE id = ? RETURNING 1`, r.ID)
	if found {
		t.dropTexts(r.key, titleSeq, titleSeq)
		t.moveTotals(&r.saved, &session.Session{})
		t.parents = append(t.parents, r.ID)
	}
}

// deleted reports whether this machine must store nothing under id.
func (t *tx) deleted(id string) bool { return len(id) > maxID || t.tombstone(id).cause != "" }

// refuseDeleted returns errDeleted if id has a tombstone.
func (t *tx) refuseDeleted(id string) error {
	if t.deleted(id) {
		return errDeleted
	}
	return t.err
}
