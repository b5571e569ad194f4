package store

import (
	"context"
	"time"

	"whowaits/internal/session"
)

// ReceiptLife is how long a receipt is kept, at least.
const ReceiptLife = 7 * 24 * time.Hour

// Receipt returns the one with a key. It has no State if there is none.
func (s *Store) Receipt(ctx context.Context, key string) (session.Receipt, error) {
	return get(ctx, s, "look up a request", func(t *tx) (session.Receipt, error) {
		r := session.Receipt{Key: key}
		_, err := t.one(`SELECT ts, state, queued FROM receipts WHERE key = ?`, []any{key}, &r.At, &r.State, &r.Queued)
		return r, err
	})
}

// SaveReceipt stores or replaces a receipt, and removes those that are too old.
func (s *Store) SaveReceipt(ctx context.Context, r session.Receipt) error {
	return s.change(ctx, "record a request", func(t *tx) error {
		t.exec(`DELETE FROM receipts WHERE key = ? OR ts < ?`, r.Key, r.At.Add(-ReceiptLife))
		t.exec(`INSERT INTO receipts (key, ts, state, queued) VALUES (?, ?, ?, ?)`, r.Key, r.At, r.State, r.Queued)
		return nil
	})
}
