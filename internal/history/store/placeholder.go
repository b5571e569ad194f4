package store

import (
	"context"
	"errors"
	"fmt"

	"whowaits/internal/session"
)

const stretch = ` WHERE session_id = ? AND ts > ? AND ts <= ?`

// MergePlaceholder gives a placeholder's timeline to the real session, and takes the
// stand-in out of the history.
func (s *Store) MergePlaceholder(ctx context.Context, f session.Merge) error {
	err := s.write(ctx, func(t *tx) error {
		if deleted, err := t.deleted(f.SessionID); err != nil {
			return err
		} else if deleted {
			f.Overlap = 0 // it takes none of them
		}
		var lastGone session.Time
		if _, err := t.one(`SELECT COALESCE(MAX(ts), 0) FROM timeline WHERE session_id = ? AND to_status = ? AND ts <= ?`,
			[]any{f.Placeholder, session.Gone, f.At}, &lastGone); err != nil {
			return err
		}
		if err := t.handOverSpans(f, lastGone); err != nil {
			return err
		}
		if err := t.exec(`DELETE FROM timeline`+stretch, f.Placeholder, max(lastGone, f.Overlap-1), f.At); err != nil {
			return err
		}
		if err := t.exec(`UPDATE timeline SET session_id = ?`+stretch, f.SessionID, f.Placeholder, lastGone, f.At); err != nil {
			return err
		}
		t.commit.Observed = true
		r, err := t.row(f.Placeholder)
		if errors.Is(err, session.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		err = t.remove(r)
		t.pendingFor(r.ID).removed = false // its earlier stretches stay in the timeline, and did happen
		return err
	})
	if err != nil {
		return fmt.Errorf("fold %s into %s: %w", f.Placeholder, f.SessionID, err)
	}
	return nil
}

// handOverSpans takes the spans that ended since a moment out of a placeholder's figures,
// and gives the real session those that it has not seen for itself.
func (t *tx) handOverSpans(f session.Merge, since session.Time) error {
	ends, err := t.spanEnds(f.Placeholder, since, f.At)
	if err != nil {
		return err
	}
	placeholder := t.pendingFor(f.Placeholder)
	for _, end := range ends {
		placeholder.added = placeholder.added.minus(end.cells())
		end.sessionID = f.SessionID
		if end.at < f.Overlap {
			if err := t.countSpan(&end); err != nil {
				return err
			}
		}
	}
	return nil
}

// spanEnds returns a session's entries from after one moment, up to and with another.
func (t *tx) spanEnds(id string, after, until session.Time) ([]spanEnd, error) {
	e := spanEnd{sessionID: id}
	return collect(t, `SELECT client, directory, ts, from_status, prev_ms, prev_reason, prev_command FROM timeline`+stretch,
		[]any{id, after, until}, &e, &e.client, &e.directory, &e.at, &e.status, &e.ms, &e.reason, &e.command)
}
