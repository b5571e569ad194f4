package store

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"whowaits/internal/auth"
)

// emptyFor is how long a database that has lost its tables under us is left for a restore to fill.
const emptyFor = 10 * time.Second

var (
	errPutBack   = errors.New("it was put back to an earlier state")
	errRestoring = errors.New("it has lost its tables, or some of their constraints, as while a dump is being restored")
)

// writeCount shows whether a shared database still has all that this machine wrote. Each write adds
// one to a number there and to one here, so a database that is put back stays short by what it lost.
type writeCount struct {
	key   string       // in the table tickets
	known atomic.Int64 // the writes that were acknowledged
	table atomic.Int64 // the oid of that table, which a restore changes

	saving sync.Mutex
	memo   auth.Memo

	setbacks   atomic.Int64
	emptySince time.Time // guarded by Store.connecting
}

// CountWritesIn has the store notice when its shared database is put back, also while no daemon ran.
// Call it before Connect.
func (s *Store) CountWritesIn(memo auth.Memo) {
	var known int64
	if err := memo.Load(&known); err != nil {
		slog.Warn("cannot tell whether the database was put back since the last run", "error", err)
	}
	s.writer.count = &writeCount{key: "machine " + s.machine.ID, memo: memo}
	s.writer.count.known.Store(known)
}

// Setbacks counts the times that the database was found put back. When it rises, all that was read of it is void.
func (s *Store) Setbacks() int64 {
	if s.writer.count == nil {
		return 0
	}
	return s.writer.count.setbacks.Load()
}

// countWrite ends a write. It refuses one that destroys something on the word of a database that was put back.
func (c *writeCount) countWrite(t *tx, a *availability) error {
	if len(t.commit.Destroyed) > 0 {
		if stored, _ := c.read(t); stored < c.known.Load() {
			return a.outage(errPutBack)
		}
	}
	t.deferWrites() // it goes with the COMMIT
	c.add(t, 1)
	return nil
}

// add raises the database's count.
func (c *writeCount) add(t *tx, n int64) {
	t.exec(`INSERT INTO tickets (run, seq) VALUES (?, ?) ON CONFLICT (run) DO UPDATE SET seq = tickets.seq + excluded.seq`, c.key, n)
}

func (c *writeCount) read(t *tx) (stored, table int64) {
	t.scan(`SELECT COALESCE((SELECT seq FROM tickets WHERE run = ?), 0), to_regclass('tickets')::oid::bigint`, []any{c.key}, &stored, &table)
	return stored, table
}

// SaveWriteCount keeps the count for the next run. One that is too low does no harm.
func (s *Store) SaveWriteCount() {
	c := s.writer.count
	c.saving.Lock()
	defer c.saving.Unlock()
	if err := c.memo.Save(c.known.Load()); err != nil {
		slog.Debug("cannot keep the count of writes", "error", err)
	}
}

// CheckWrites returns an error if the database has been put back since Connect, or is being.
// Lose and Connect then set that right. It passes over any other failure.
func (s *Store) CheckWrites(ctx context.Context) error {
	s.SaveWriteCount()
	knownTable := s.writer.count.table.Load()
	lost, table, err := s.lostWrites(ctx)
	if err == nil && (lost > 0 || table != knownTable) {
		return errPutBack
	}
	if err != nil && !passing(err) {
		if state, failure := s.schemaState(ctx); failure == nil && state != schemaWhole {
			return errRestoring
		}
	}
	return nil
}

// lostWrites returns how many the database lacks, and the oid of the table that says so.
func (s *Store) lostWrites(ctx context.Context) (lost, table int64, err error) {
	c := s.writer.count
	var stored int64
	known := c.known.Load()
	err = s.read(ctx, func(t *tx) error {
		stored, table = c.read(t)
		return nil
	})
	if err == nil && stored > c.known.Load() { // a commit that we have not counted would hide the loss of another
		_ = s.write(ctx, func(t *tx) error { // or else the next check tries again
			stored, _ := c.read(t)
			c.known.Store(max(stored, c.known.Load()))
			return nil
		})
	}
	return known - stored, table, err
}

type schemaState int

const (
	schemaEmpty schemaState = iota
	schemaPartial
	schemaWhole
)

// schemaState goes by a foreign key, which a restore drops first and adds after all the rows.
// It passes by the pool, which would take a refusal to let us in for an outage.
func (s *Store) schemaState(ctx context.Context) (state schemaState, err error) {
	ctx, cancel := context.WithTimeout(ctx, silenceLimit)
	defer cancel()
	err = s.reader.db.QueryRowContext(ctx, `
		SELECT (to_regclass('acts') IS NOT NULL OR to_regclass('timeline') IS NOT NULL)::int
			+ EXISTS (SELECT 1 FROM pg_constraint WHERE conrelid = to_regclass('board_rows') AND contype = 'f')::int`).Scan((*int)(&state))
	return state, err
}

// awaitRestore fails while a restore may be under way, which our tables and rows would spoil.
func (s *Store) awaitRestore(ctx context.Context) error {
	c := s.writer.count
	if c == nil {
		return nil
	}
	state, err := s.schemaState(ctx)
	if err != nil || state != schemaEmpty {
		c.emptySince = time.Time{}
	} else if c.emptySince.IsZero() {
		c.emptySince = time.Now()
	}
	if err == nil && (state == schemaPartial || state == schemaEmpty && c.table.Load() != 0 && time.Since(c.emptySince) < emptyFor) {
		return s.availability.outage(errRestoring)
	}
	return err
}

// meetSetback compares the counts. If the database is short, it has Connect do again all that it does at a start.
func (s *Store) meetSetback(ctx context.Context) error {
	c := s.writer.count
	if c == nil {
		return nil
	}
	lost, table, err := s.lostWrites(ctx)
	if err != nil {
		return err
	}
	c.table.Store(table)
	if lost <= 0 {
		return nil
	}
	slog.Warn("the database was put back to an earlier state; filling it again from this machine's originals", "lost_writes", lost)
	s.prepared = false
	c.setbacks.Add(1)
	return s.write(ctx, func(t *tx) error {
		// These may have been sent or used since.
		t.exec(`UPDATE prompts SET resume_by = 0 WHERE machine = ?`, t.machine.ID)
		t.exec(`DELETE FROM pairing_codes`)
		stored, _ := c.read(t)
		c.add(t, c.known.Load()-stored)
		return nil
	})
}
