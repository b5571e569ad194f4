package spool

import (
	"context"
	"errors"

	"whowaits/internal/history/store"
)

// Rescue makes a new spool at to, with the writes that can be read of the damaged one at
// from. It returns how many those are, and whether they are all.
func Rescue(ctx context.Context, from, to string, history *store.Store) (writes int64, all bool, err error) {
	s, err := Open(ctx, to, history)
	if err != nil {
		return 0, false, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	lostLog := store.Inspect(from) != nil
	damaged, err := store.OpenDamaged(ctx, from, to+".damaged", s.file)
	if err != nil {
		return 0, false, err
	}
	defer func() { _ = damaged.Close() }()
	var ticket store.Ticket
	var data []byte
	err = damaged.Each("queue", `seq, run, item`, []any{&ticket.Seq, &ticket.Run, &data}, func() error {
		writes++
		_, err := s.file.ExecContext(ctx, `INSERT OR IGNORE INTO queue (seq, run, item) VALUES (?, ?, ?)`, ticket.Seq, ticket.Run, data)
		return err
	})
	return writes, damaged.Whole("queue") && !lostLog, err
}
