package spool

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"whowaits/internal/session"
)

// lookupTime is how long a reply waits to learn whether another machine has sent it.
const lookupTime = 500 * time.Millisecond

// Receipt answers from the file, which has all of this machine's, and else from the database.
func (s *Spool) Receipt(ctx context.Context, key string) (session.Receipt, error) {
	r := session.Receipt{Key: key}
	err := s.file.QueryRowContext(ctx, `SELECT ts, state, queued FROM receipts WHERE key = ?`, key).Scan(&r.At, &r.State, &r.Queued)
	if !errors.Is(err, sql.ErrNoRows) {
		return r, err
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	return s.history.Receipt(ctx, key)
}

// SaveReceipt spools the store's method of this name, and does not wait for the database.
func (s *Spool) SaveReceipt(ctx context.Context, r session.Receipt) error {
	_, err := s.add(ctx, &item{Receipt: &r})
	s.wake.Raise()
	return err
}
