// Package store keeps the history in SQLite or PostgreSQL.
//
// Writes go one at a time, each in one transaction, even among the daemons that share a
// database. Reads run beside them, and each sees one commit.
package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"whowaits/internal/history/search"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// readers is how many reads run at once.
const readers = 3

// Store is an open database.
type Store struct {
	database       *database
	writer, reader *pool
	machine        session.Machine
	backlog        atomic.Int64  // see WordBacklog
	words          *search.Batch // kept from one full batch to the next
	freshWords     freshWords
	filterIndex    filterIndex
	readmitted     []string
	availability   *availability
	searches       chan struct{} // holds a token for each that runs
	damage         chan error
	room           room
	indexing       sync.Mutex // held through IndexWords, whose texts a Swap would renumber
	snapshotting   sync.Mutex // held while a snapshot has the file open
	forgotten      *Forgotten
	destructions   sys.Signal

	intending sync.Mutex // not needed in a transaction, since none runs beside Keep
	retention Retention

	connecting sync.Mutex
	prepared   bool
}

// Open is New and then Connect.
func Open(ctx context.Context, location string, machine session.Machine) (*Store, error) {
	s, err := New(location, machine)
	if err != nil {
		return nil, err
	}
	if err := s.Connect(ctx, nil); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// New returns the given machine's store, which has not connected yet. A location is
// a PostgreSQL URL, or else the path of an SQLite file.
func New(location string, machine session.Machine) (*Store, error) {
	open := openSQLite
	if IsURL(location) {
		open = openPostgres
	}
	d, err := open(location)
	if err != nil {
		return nil, err
	}
	s := &Store{database: d, machine: machine, availability: newAvailability(d.name), damage: make(chan error, 1)}
	s.forgotten, s.destructions = &Forgotten{}, sys.NewSignal()
	s.writer, s.reader = s.newPool(d.writer, 1), s.newPool(d.reader, readers)
	s.searches = make(chan struct{}, readers-1)
	return s, nil
}

func (s *Store) prepare(ctx context.Context) error {
	return s.write(ctx, func(t *tx) error {
		if !s.database.remote {
			// A daemon cannot start without these, which are small.
			if err := Check(t.ctx, t.conn, "devices", "push_key", "notify_marks"); err != nil {
				return err
			}
		}
		t.deferWrites()
		t.scan(`SELECT COALESCE(SUM(backlog), 0) FROM texts WHERE backlog > 0`, nil, &t.queued)
		t.exec(`INSERT INTO machines (id, name) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET name = excluded.name`,
			s.machine.ID, s.machine.Name)
		t.fillSpending()
		t.fillHaystacks()
		return nil
	})
}

// Close closes the database.
func (s *Store) Close() error {
	return errors.Join(s.reader.close(), s.writer.close())
}

func (s *Store) write(ctx context.Context, do func(*tx) error) error {
	var queued int64
	var destroyed bool
	err := s.writer.transact(ctx, func(t *tx) error {
		due := t.useTicket(ctx)
		if !due {
			return nil
		}
		err := do(t)
		if err == nil {
			t.settle()
			t.noteDestroyed()
			t.logWrite()
		}
		queued, destroyed = t.queued, len(t.commit.Destroyed) > 0
		return err
	})
	s.backlog.Add(queued)
	if destroyed {
		s.destructions.Raise()
	}
	return s.noteDamage(err)
}

func (s *Store) read(ctx context.Context, do func(*tx) error) error {
	return s.noteDamage(s.reader.transact(ctx, do))
}

// failedTo adds to an error what was being done. It returns nil for nil.
func failedTo(doing string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", doing, err)
	}
	return nil
}

// change is write for an exported method, whose error says what it was doing.
func (s *Store) change(ctx context.Context, doing string, do func(*tx) error) error {
	return failedTo(doing, s.write(ctx, do))
}

// exec is change for one statement.
func (s *Store) exec(ctx context.Context, doing, query string, args ...any) error {
	return s.change(ctx, doing, func(t *tx) error {
		t.exec(query, args...)
		return nil
	})
}

// get is read for an exported method, whose error says what it was doing and comes with the zero T.
func get[T any](ctx context.Context, s *Store, doing string, do func(*tx) (T, error)) (result T, err error) {
	err = s.read(ctx, func(t *tx) error {
		result, err = do(t)
		return err
	})
	if err != nil {
		var zero T
		return zero, failedTo(doing, err)
	}
	return result, nil
}

// getAll is get for one query, which it passes to collect.
func getAll[T any](ctx context.Context, s *Store, doing, query string, args []any, row *T, dest ...any) ([]T, error) {
	return get(ctx, s, doing, func(t *tx) ([]T, error) { return collect(t, query, args, row, dest...) })
}
