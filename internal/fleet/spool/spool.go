// Package spool stands between a daemon and a shared database, for the writes that
// no transcript could repeat: timeline entries, gaps, presence, merges of placeholders, the record of
// answers, receipts, and our own copy of hosted conversations.
//
// Each goes to a local file first, and from there to the database, in order and exactly
// once. A write returns when the database has it or, if that is away or slow, when the
// file does. The file also keeps what the live view needs in order to start alone.
package spool

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

const (
	// MaxBytes bounds what waits. Conversations may fill only half, so that they crowd out no entry.
	MaxBytes = 128 << 20
	// patience is how long a write waits for a database that has not failed.
	patience = 3 * time.Second
)

// ErrFull says that a write was refused because too much waits for the database.
var ErrFull = errors.New("the spool is full")

const schema = `
	CREATE TABLE IF NOT EXISTS queue (seq INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT NOT NULL, item BLOB NOT NULL);
	CREATE TABLE IF NOT EXISTS entries (
		id INTEGER PRIMARY KEY, session_id TEXT NOT NULL, ts INTEGER NOT NULL, status TEXT NOT NULL, entry BLOB NOT NULL);
	CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, unseen_at INTEGER NOT NULL, record BLOB NOT NULL);
	CREATE TABLE IF NOT EXISTS receipts (key TEXT PRIMARY KEY, ts INTEGER NOT NULL, state TEXT NOT NULL, queued TEXT NOT NULL);`

// LiveView is the live view, as a Spool needs it.
type LiveView interface {
	Held(id string) session.Record
	Known() map[string]bool
	Stored(records []session.Record, catalog bool)
}

// Spool implements live.Store and control.Store.
type Spool struct {
	file    *sql.DB
	history *store.Store
	run     string // tells this start's tickets from those of any other
	limit   int64
	wake    sys.Signal
	view    LiveView
	stop    func()

	adding  sync.Mutex // keeps the queue within its limit
	sending sync.Mutex

	mu     sync.Mutex
	status Status
	done   int64         // the last seq that the database has
	late   bool          // writes have stopped waiting, until the queue is empty
	moved  chan struct{} // closed, and replaced, when done or late changes
}

// Status is what waits for the database.
type Status struct {
	Writes, Bytes int64
	Failure       error // of the last try
}

// Open opens or creates the spool at path.
func Open(ctx context.Context, path string, history *store.Store) (*Spool, error) {
	const layout = "&_pragma=auto_vacuum(FULL)&_journal_mode=WAL"
	if err := store.CreateSQLite(ctx, path, layout); err != nil {
		return nil, fmt.Errorf("create %s: %w", path, err)
	}
	file, err := sql.Open("sqlite", store.SQLiteDSN(path)+layout+
		"&_pragma=synchronous(NORMAL)&_pragma=secure_delete(1)&_pragma=temp_store(MEMORY)&_pragma=journal_size_limit(4194304)")
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	file.SetMaxOpenConns(1)
	s := &Spool{
		file: file, history: history, run: uuid.NewString(), limit: MaxBytes,
		wake: sys.NewSignal(), moved: make(chan struct{}), stop: func() {},
	}
	_, err = file.ExecContext(ctx, schema)
	if err == nil {
		err = store.Check(ctx, file)
	}
	if err == nil {
		err = file.QueryRowContext(ctx, `SELECT COUNT(*), COALESCE(SUM(LENGTH(item)), 0) FROM queue`).Scan(&s.status.Writes, &s.status.Bytes)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), file.Close())
	}
	return s, nil
}

// Close stops the draining. What still waits is sent after the next Start.
func (s *Spool) Close() error {
	s.stop()
	return s.file.Close()
}

// Status returns what waits now.
func (s *Spool) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status
}

// item is one write. Its JSON is a stored format.
type item struct {
	Entries      []session.Transition `json:"Entries,omitempty"`
	Presence     []session.Presence   `json:"Presence,omitempty"`
	Unwatched    *session.Unwatched   `json:"Unwatched,omitempty"`
	Merge        *session.Merge       `json:"Folding,omitempty"`
	Act          *session.Act         `json:"Act,omitempty"`
	Receipt      *session.Receipt     `json:"Receipt,omitempty"`
	Conversation *conversation        `json:"Conversation,omitempty"`
}

type conversation struct {
	SessionID string        `json:"SessionID"`
	Batch     session.Batch `json:"Batch"`
}

// AppendTimeline spools the store's method of this name.
func (s *Spool) AppendTimeline(ctx context.Context, entries []session.Transition) error {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e session.Transition) bool {
		return s.history.Excludes(e.Directory) || s.history.WasDeleted(e.SessionID)
	})
	return s.write(ctx, &item{Entries: entries})
}

// AddUnwatched spools the store's method of this name.
func (s *Spool) AddUnwatched(ctx context.Context, u session.Unwatched) error {
	return s.write(ctx, &item{Unwatched: &u})
}

// SavePresence spools the store's method of this name.
func (s *Spool) SavePresence(ctx context.Context, all []session.Presence) error {
	return s.write(ctx, &item{Presence: all})
}

// MergePlaceholder spools the store's method of this name.
func (s *Spool) MergePlaceholder(ctx context.Context, f session.Merge) error {
	return s.write(ctx, &item{Merge: &f})
}

// AddAct spools the store's method of this name.
func (s *Spool) AddAct(ctx context.Context, act session.Act) error {
	return s.write(ctx, &item{Act: &act})
}

// Transcribe spools the store's method of this name.
func (s *Spool) Transcribe(ctx context.Context, id string, b session.Batch) error {
	if s.history.Excludes(b.Details.Directory) || s.history.WasDeleted(id) {
		return nil
	}
	return s.write(ctx, &item{Conversation: &conversation{id, b}})
}

// PruneTimeline goes straight to the database, and is left for the next time if that is away.
func (s *Spool) PruneTimeline(ctx context.Context, before session.Time) error {
	if err := s.history.PruneTimeline(ctx, before); !errors.Is(err, session.ErrNoDatabase) {
		return err
	}
	return nil
}

func (s *Spool) write(ctx context.Context, it *item) error {
	seq, err := s.add(context.WithoutCancel(ctx), it)
	if err != nil {
		return fmt.Errorf("spool a write: %w", err)
	}
	s.wake.Raise()
	s.await(ctx, seq)
	return nil
}

func (s *Spool) add(ctx context.Context, it *item) (seq int64, err error) {
	data, err := json.Marshal(it)
	if err != nil {
		return 0, err
	}
	s.adding.Lock()
	defer s.adding.Unlock()
	size, limit := int64(len(data)), s.limit
	if it.Conversation != nil {
		limit /= 2
	}
	if s.Status().Bytes+size > limit {
		return 0, ErrFull
	}
	tx, err := s.file.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	defer func() { _ = tx.Rollback() }()
	if err := tx.QueryRowContext(ctx, `INSERT INTO queue (run, item) VALUES (?, ?) RETURNING seq`, s.run, data).Scan(&seq); err != nil {
		return 0, err
	}
	if err := s.remember(ctx, tx, it); err != nil {
		return 0, err
	}
	if err := tx.Commit(); err != nil {
		return 0, err
	}
	s.update(func() { s.status.Writes, s.status.Bytes = s.status.Writes+1, s.status.Bytes+size })
	return seq, nil
}

// await returns once the database has a write, or is not worth waiting for.
func (s *Spool) await(ctx context.Context, seq int64) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		s.mu.Lock()
		s.late = s.late || s.done < seq && ctx.Err() != nil
		over, moved := s.done >= seq || s.late, s.moved
		s.mu.Unlock()
		if over {
			return
		}
		select {
		case <-moved:
		case <-ctx.Done():
		}
	}
}

// update changes the state, and tells those who wait.
func (s *Spool) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.moved)
	s.moved = make(chan struct{})
}
