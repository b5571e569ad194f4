package store

import (
	"context"
	"log/slog"
	"sync"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// refusalPause is how long a disk that has refused a write is taken to be full still.
const refusalPause = 5 * time.Second

// room follows whether the disk takes the writes that can wait.
type room struct {
	check func() error // nil if it is not followed

	mu        sync.Mutex
	full      bool
	refusal   error
	refusedAt time.Time
}

// lack returns why nothing should be written now, or nil.
func (r *room) lack() error {
	if r.check == nil {
		return nil
	}
	err := r.check()
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		r.setFullLocked(err)
	} else if time.Since(r.refusedAt) < refusalPause {
		err = r.refusal
	}
	return err
}

// noteWrite takes the outcome of a write, and reports whether that failed for lack of room.
// A quota, or a limit on a file's size, shows in no other way.
func (r *room) noteWrite(err error) bool {
	code := sqliteCode(err)
	refused := r.check != nil && (code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR_WRITE)
	r.mu.Lock()
	defer r.mu.Unlock()
	if refused {
		r.refusal, r.refusedAt = err, time.Now()
		r.setFullLocked(err)
	} else if err == nil && r.full && time.Since(r.refusedAt) > 2*refusalPause { // or a small write may have only slipped in
		r.full = false
		slog.Info("the history is being stored again")
	}
	return refused
}

func (r *room) setFullLocked(why error) {
	if !r.full {
		r.full = true
		slog.Error("the history waits for room on the disk; live status and answers go on", "error", why)
	}
}

// YieldTo has the writes that can wait fail with session.ErrNoDatabase while check
// returns an error. Call it before the store is shared.
func (s *Store) YieldTo(check func() error) { s.room.check = check }

// Room returns why the writes that can wait should, or nil.
func (s *Store) Room() error { return s.room.lack() }

// writeIfRoom is write for a caller that keeps what it could not store, and tries again. It defers writes.
func (s *Store) writeIfRoom(ctx context.Context, do func(*tx) error) error {
	err := s.room.lack()
	if err == nil {
		err = s.write(ctx, func(t *tx) error {
			t.deferWrites()
			return do(t)
		})
		refused := s.room.noteWrite(err)
		if !refused {
			return err
		}
	}
	return s.availability.outage(err)
}

// Settle returns once a write is possible. By then each earlier one that failed is
// either there to be read or never will be, even if its commit was still on the way.
func (s *Store) Settle(ctx context.Context) error {
	if err := s.room.lack(); err != nil {
		return s.availability.outage(err)
	}
	return s.write(ctx, func(*tx) error { return nil })
}
