package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"whowaits/internal/session"
)

// noteDestroyed records, with the commit, that a Scrub is due.
func (t *tx) noteDestroyed() {
	for _, id := range t.commit.Destroyed {
		t.exec(`
			INSERT INTO unscrubbed AS u (machine, session_id, noted_at) VALUES (?, ?, ?)
			ON CONFLICT (machine, session_id) DO UPDATE SET noted_at = u.noted_at + 1`, t.machine.ID, id, session.Now())
	}
}

// Destructions yields after a commit that has made a Scrub due.
func (s *Store) Destructions() <-chan struct{} { return s.destructions }

// Scrub removes what is left of the sessions that were destroyed since it last succeeded: their words
// in the search index and, with SQLite, in the file's unused space and in its log. It calls elsewhere
// with their ids, unless there are none. Other writes go on between its many short ones.
func (s *Store) Scrub(ctx context.Context, elsewhere func(ids []string) error) error {
	var d struct {
		id      string
		notedAt int64
		out     int
	}
	debts, err := getAll(ctx, s, "list the deleted sessions", `
		SELECT session_id, noted_at, (SELECT COUNT(*) FROM tombstones x WHERE x.id = u.session_id AND x.machine IN ('', u.machine))
		FROM unscrubbed u WHERE machine = ?`, []any{s.machine.ID}, &d, &d.id, &d.notedAt, &d.out)
	if err != nil || len(debts) == 0 {
		return err
	}
	var ids []string
	for _, d := range debts {
		if d.out > 0 { // or else it has been let in again
			ids = append(ids, d.id)
		}
	}
	err = errors.Join(elsewhere(ids), s.scrubDatabase(ctx))
	for some := range slices.Chunk(debts, 512) {
		if err != nil {
			break
		}
		err = s.write(ctx, func(t *tx) error {
			for _, d := range some {
				t.exec(`DELETE FROM unscrubbed WHERE machine = ? AND session_id = ? AND noted_at = ?`, t.machine.ID, d.id, d.notedAt)
			}
			return nil
		})
	}
	return failedTo("remove the words of deleted sessions", err)
}

func (s *Store) scrubDatabase(ctx context.Context) error {
	if err := s.purgePostings(ctx); err != nil || s.database.remote {
		return err
	}
	if err := s.zeroUnused(ctx); err != nil {
		return err
	}
	for {
		if emptied, err := s.emptyLog(ctx); emptied || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

// purgePostings compacts every bucket that may name a dropped text.
func (s *Store) purgePostings(ctx context.Context) error {
	var last int64
	s.indexing.Lock() // a batch that is under way may hold such a text
	err := s.read(ctx, func(t *tx) error {
		_, err := t.one(`SELECT COALESCE(MAX(last_posting), 0) FROM dropped_texts`, nil, &last)
		return err
	})
	s.indexing.Unlock()
	for more := true; more && err == nil; {
		err = s.writeIfRoom(ctx, func(t *tx) error {
			more = t.exists(`SELECT 1 FROM postings WHERE id <= ? LIMIT 1`, last)
			if more {
				t.compact(4)
			}
			return nil
		})
		err = errors.Join(err, ctx.Err())
	}
	return err
}

// emptyLog moves SQLite's log into the file, and cuts it to nothing. It does not wait
// for a reader that still needs the log, since all writes would wait too.
func (s *Store) emptyLog(ctx context.Context) (emptied bool, err error) {
	err = s.write(ctx, func(t *tx) error {
		if err := errors.Join(t.try(`COMMIT`), t.execOnce(`PRAGMA busy_timeout = 20`)); err != nil {
			return err
		}
		var busy, frames, moved int
		_, err := t.one(`PRAGMA wal_checkpoint(TRUNCATE)`, nil, &busy, &frames, &moved)
		emptied = busy == 0
		return errors.Join(err, t.execOnce(fmt.Sprint(`PRAGMA busy_timeout = `, busyTimeout)), t.try(`BEGIN`))
	})
	return emptied, err
}

// execOnce is exec for a statement that takes effect as it is prepared.
func (t *tx) execOnce(query string) error {
	_, err := t.conn.ExecContext(t.ctx, query)
	return err
}

// Erase removes every word of some sessions from an SQLite archive that is no longer in use.
// One that has none of them is not changed.
func Erase(ctx context.Context, path string, ids []string) error {
	var held bool
	err := readArchive(ctx, path, session.Machine{}, func(t *tx) error {
		_, err := t.format()
		// An earlier try may have been cut short before its Scrub.
		held = err == nil && (slices.ContainsFunc(ids, t.holds) || t.exists(`SELECT 1 FROM unscrubbed`))
		return err
	})
	if err != nil || !held {
		return err
	}
	s, err := Open(ctx, path, LastMachine(ctx, path))
	if err != nil {
		return err
	}
	err = s.write(ctx, func(t *tx) error {
		for _, id := range ids {
			t.deleteAny(id)
		}
		// Only the Forgotten says which of them the user has deleted.
		for _, id := range slices.Concat(ids, t.commit.Destroyed) {
			t.exec(`DELETE FROM tombstones WHERE id = ? AND cause = 'deleted'`, id)
		}
		return nil
	})
	if err == nil {
		err = s.Scrub(ctx, func([]string) error { return nil })
	}
	return errors.Join(err, s.Close())
}
