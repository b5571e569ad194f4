package store

import (
	"context"

	"whowaits/internal/session"
)

const stretch = ` WHERE session_id = ? AND ts > ? AND ts <= ?`

// MergePlaceholder gives a placeholder's timeline to the real session, and takes the
// placeholder out of the history.
func (s *Store) MergePlaceholder(ctx context.Context, f session.Merge) error {
	return s.change(ctx, "merge "+f.Placeholder+" into "+f.SessionID, func(t *tx) error {
		if t.deleted(f.SessionID) {
			f.Overlap = 0 // it takes none of them
		}
		var lastGone session.Time
		t.scan(`SELECT COALESCE(MAX(ts), 0) FROM timeline WHERE session_id = ? AND to_status = ? AND ts <= ?`,
			[]any{f.Placeholder, session.Gone, f.At}, &lastGone)
		t.handOverSpans(f, lastGone)
		t.exec(`DELETE FROM timeline`+stretch, f.Placeholder, max(lastGone, f.Overlap-1), f.At)
		t.exec(`UPDATE timeline SET session_id = ?`+stretch, f.SessionID, f.Placeholder, lastGone, f.At)
		t.exec(`UPDATE acts SET session_id = ?`+stretch+` AND ts NOT IN (SELECT ts FROM acts WHERE session_id = ?)`,
			f.SessionID, f.Placeholder, lastGone, f.At, f.SessionID)
		t.commit.Observed = true
		for r := range t.stored(f.Placeholder) {
			t.remove(r)
			t.pendingFor(r.ID).removed = false // its earlier stretches stay in the timeline, and did happen
		}
		return nil
	})
}

// handOverSpans takes the spans that ended since a moment out of a placeholder's figures,
// and gives the real session those that it has not seen for itself.
func (t *tx) handOverSpans(f session.Merge, since session.Time) {
	ends, err := t.spanEnds(f.Placeholder, since, f.At)
	t.fail(err)
	placeholder := t.pendingFor(f.Placeholder)
	for _, end := range ends {
		placeholder.added = placeholder.added.minus(t.cellsOf(&end, t.machine.ID))
		end.sessionID = f.SessionID
		if end.at < f.Overlap {
			t.countSpan(&end)
		}
	}
}

// spanEnds returns a session's entries from after one moment, up to and with another.
func (t *tx) spanEnds(id string, after, until session.Time) ([]spanEnd, error) {
	e := spanEnd{sessionID: id}
	return collect(t, `SELECT client, directory, ts, from_status, prev_ms, prev_reason, prev_command FROM timeline`+stretch,
		[]any{id, after, until}, &e, &e.client, &e.directory, &e.at, &e.status, &e.ms, &e.reason, &e.command)
}
