package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"whowaits/internal/history/originals"
	"whowaits/internal/session"
)

// Kept is how a session's originals on this machine were when last read.
type Kept struct {
	Agent   string // whose parser reads them; empty if they are all our own
	Version int    // of that parser, or Reindexing
	// Stamp is zero until they have been read to their ends.
	Stamp    originals.Stamp
	Messages int // as in Cursor
}

// Reindexing is the version of what must be read again, whichever the parser's is.
const Reindexing = -1

func (t *tx) saveKept(id string, k *Kept) {
	if k == nil {
		return
	}
	t.exec(`
		INSERT INTO originals (machine, session_id, agent, version, stamp, messages) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (machine, session_id) DO UPDATE SET
			agent = excluded.agent, version = excluded.version, stamp = excluded.stamp, messages = excluded.messages`,
		t.machine.ID, id, k.Agent, k.Version, int64(k.Stamp), k.Messages)
}

// Holding is a session that this machine has, or should have, originals of.
type Holding struct {
	ID string
	Kept
	LastSeen session.Time
	// Unkept says that it has stored messages which no original is known to hold.
	Unkept bool
	// Out says that it is not in the history, so that its originals need not be read.
	Out bool
}

// Holdings visits each Holding, which is good until the next.
func (s *Store) Holdings(ctx context.Context, visit func(*Holding)) error {
	err := s.read(ctx, func(t *tx) error {
		var h Holding
		me := t.machine.ID
		return t.each(`
			SELECT o.session_id, o.agent, o.version, o.stamp, COALESCE(s.last_seen, 0),
				CASE WHEN s.machine = o.machine AND s.provisional + s.source_missing > 0 AND s.messages > o.messages THEN 1 ELSE 0 END,
				CASE WHEN EXISTS (SELECT 1 FROM tombstones x WHERE x.id = o.session_id AND x.machine IN ('', o.machine)) THEN 1 ELSE 0 END
			FROM originals o LEFT JOIN sessions s ON s.id = o.session_id WHERE o.machine = ?
			UNION ALL
			SELECT s.id, '', 0, 0, s.last_seen, 1, 0 FROM sessions s
			WHERE NOT EXISTS (SELECT 1 FROM originals o WHERE o.machine = ? AND o.session_id = s.id)
				AND (s.machine = ? AND s.messages > 0 OR EXISTS (SELECT 1 FROM files f WHERE f.stream = s.id AND f.machine = ?))`,
			[]any{me, me, me, me}, []any{&h.ID, &h.Agent, &h.Version, (*int64)(&h.Stamp), (*int64)(&h.LastSeen), &h.Unkept, &h.Out}, func() error {
				visit(&h)
				return nil
			})
	})
	return failedTo("list the sessions that have originals", err)
}

// AskReindex has a session and its parts read again from their originals on this machine,
// or with no id every session. It returns session.ErrNotFound for an id that is not stored.
func (s *Store) AskReindex(ctx context.Context, id string) (asked []Holding, err error) {
	err = s.write(ctx, func(t *tx) error {
		asked, err = t.reindexed(id)
		if err != nil {
			return err
		}
		for some := range slices.Chunk(asked, 512) {
			ids := make([]string, len(some))
			for i := range some {
				ids[i] = some[i].ID
			}
			list, args := listOf(ids)
			args = append([]any{Reindexing, t.machine.ID}, args...)
			t.exec(`UPDATE originals SET version = ? WHERE machine = ? AND session_id IN `+list, args...)
			t.exec(`UPDATE cursors SET version = ?, revision = revision + 1 WHERE machine = ? AND stream IN `+list, args...)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("ask for a reindex: %w", err)
	}
	return asked, nil
}

func (t *tx) reindexed(id string) ([]Holding, error) {
	const held = `SELECT s.id, s.last_seen FROM originals o JOIN sessions s ON s.id = o.session_id WHERE o.machine = ?`
	var h Holding
	if id == "" {
		return collect(t, held, []any{t.machine.ID}, &h, &h.ID, (*int64)(&h.LastSeen))
	}
	r, err := t.row(id)
	if err != nil {
		return nil, err
	}
	var all []Holding
	met := map[string]bool{r.ID: true}
	for left := []string{r.ID}; len(left) > 0; left = left[1:] {
		found, err := collect(t, held+` AND o.session_id = ?`, []any{t.machine.ID, left[0]}, &h, &h.ID, (*int64)(&h.LastSeen))
		if err != nil {
			return nil, err
		}
		parts, err := t.parts(left[0])
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			if !met[part.ID] {
				met[part.ID], left = true, append(left, part.ID)
			}
		}
		all = append(all, found...)
	}
	return all, nil
}

// keepOut notes the originals of a session that u could not add to. They are destroyed
// if the user deleted it. Otherwise they may be its only copy, and are hidden first.
func (t *tx) keepOut(u *Update) {
	if u.Kept == nil {
		return
	}
	known := t.exists(`SELECT 1 FROM originals WHERE machine = ? AND session_id = ?`, t.machine.ID, u.SessionID)
	ts := t.tombstone(u.SessionID)
	if !known && !u.First && ts.cause != causeDeleted {
		s := session.Session{ID: u.SessionID, Details: u.Batch.Details, LastSeen: cmp.Or(u.Batch.Last, ts.lastSeen), SourceMissing: !u.Found}
		for i := range u.Batch.Messages {
			s.Count(&u.Batch.Messages[i])
		}
		t.addHidden(&s, nil, nil)
	}
	hidden := t.exists(`SELECT 1 FROM hidden WHERE id = ? AND machine = ?`, u.SessionID, t.machine.ID)
	if !hidden {
		t.commit.Destroyed = append(t.commit.Destroyed, u.SessionID)
	}
	t.saveKept(u.SessionID, u.Kept)
}

// Doomed returns the sessions whose originals on this machine must be removed.
func (s *Store) Doomed(ctx context.Context) ([]string, error) {
	return get(ctx, s, "find the originals to remove", func(t *tx) ([]string, error) {
		return selectAll[string](t, `
			SELECT o.session_id FROM tombstones x JOIN originals o ON o.machine = ? AND o.session_id = x.id
			WHERE x.machine IN ('', o.machine) AND NOT EXISTS (SELECT 1 FROM hidden h WHERE h.id = x.id AND h.machine = o.machine)`,
			t.machine.ID)
	})
}

// ForgetOriginals records that this machine has removed the originals of some sessions.
func (s *Store) ForgetOriginals(ctx context.Context, ids []string) error {
	return s.change(ctx, "record removed originals", func(t *tx) error {
		for _, id := range ids {
			t.exec(`DELETE FROM originals WHERE machine = ? AND session_id = ?`, t.machine.ID, id)
		}
		t.commit.Destroyed = ids
		return nil
	})
}
