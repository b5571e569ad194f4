package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"whowaits/internal/session"
)

// OpenCopy copies one commit of the SQLite archive at from, which may be in use and of any format,
// to a new file. It checks that copy, and removes from it every word of the sessions that either
// of them or forgotten knows to be gone. live says that from is not itself a backup.
func OpenCopy(ctx context.Context, from, to string, forgotten *Forgotten, live bool) (*Store, error) {
	if err := execAlone(ctx, SQLiteDSN(from)+"&mode=ro", `VACUUM INTO ?`, to); err != nil {
		return nil, fmt.Errorf("copy %s: %w", from, err)
	}
	format, err := CheckArchive(ctx, to)
	if err != nil {
		return nil, fmt.Errorf("check %s: %w", from, err)
	}
	s, err := Open(ctx, to, LastMachine(ctx, to))
	if err != nil {
		return nil, err
	}
	s.WriteDownIn(forgotten)
	if format == 1 && !live { // its census is as old as it is
		err = s.write(ctx, func(t *tx) error {
			var l lineage
			t.fail(l.read(t))
			t.exec(`UPDATE census SET taken_at = MIN(taken_at, ?)`, l.latest)
			return nil
		})
	}
	if err == nil {
		err = s.exec(ctx, "hold the queued prompts of the copy", `UPDATE prompts SET resume_by = 0`)
	}
	if err == nil {
		err = s.Reconcile(ctx)
	}
	if err == nil {
		err = s.Scrub(ctx, func([]string) error { return nil })
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// CheckArchive goes through all of an SQLite archive and its conversations, and returns its format.
func CheckArchive(ctx context.Context, path string) (format int64, err error) {
	err = readArchive(ctx, path, session.Machine{}, func(t *tx) error {
		if err := Check(t.ctx, t.conn); err != nil {
			return err
		}
		format, err = t.format()
		if err != nil {
			return err
		}
		var data sql.RawBytes
		return t.each(`SELECT data FROM chunks`, nil, []any{&data}, func() error {
			if _, err := t.codec.unpack(data); err != nil { // that tries its checksum
				return fmt.Errorf("%w: %w", errDamaged, err)
			}
			return nil
		})
	})
	return format, err
}

// Contents is what a store has, in short.
type Contents struct {
	Sessions int // that are listed at the top
	// Conversations are the ids of the sessions that have messages.
	Conversations []string
}

// Contents returns what s has.
func (s *Store) Contents(ctx context.Context) (c Contents, err error) {
	err = s.read(ctx, func(t *tx) error {
		c.Conversations, err = selectAll[string](t, `SELECT id FROM sessions WHERE messages > 0`)
		if err != nil {
			return err
		}
		_, err := t.one(`SELECT COALESCE(SUM(sessions), 0) FROM client_totals`, nil, &c.Sessions)
		return err
	})
	return c, err
}

// LostQuotes counts the messages of a session whose text is not in the original that they quote.
func (s *Store) LostQuotes(ctx context.Context, id string) (lost int, err error) {
	whole, err := s.Conversation(ctx, id, 0)
	for i := range whole.Said {
		if m := &whole.Said[i]; m.Quote != nil && m.Text == lostQuote {
			lost++
		}
	}
	return lost, err
}

// LeaveHiddenToOriginals drops the conversations of hidden sessions that have originals, which they
// quote by numbers that are about to change.
func (s *Store) LeaveHiddenToOriginals(ctx context.Context) error {
	return s.exec(ctx, "drop hidden conversations from the copy", `UPDATE hidden SET conversation = NULL WHERE id IN (SELECT session_id FROM originals)`)
}

// BeginAnew has Merge take a copy for another database than the one that it was made of.
func (s *Store) BeginAnew(ctx context.Context) error {
	return s.exec(ctx, "date the copy", `UPDATE goose_db_version SET tstamp = datetime('now', 'subsec')`)
}

// CloseAlone closes an SQLite store, and leaves one file, which can be read where nothing can be written.
func (s *Store) CloseAlone(ctx context.Context) error {
	if err := s.Close(); err != nil {
		return err
	}
	return execAlone(ctx, SQLiteDSN(s.database.name), `PRAGMA journal_mode = DELETE`)
}
