package store

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"whowaits/internal/session"
)

// availability says whether a database may be used. While it is down, transactions fail at once.
type availability struct {
	name string

	mu  sync.Mutex
	era context.Context // ends when the line goes down
	end context.CancelFunc
	why error // nil while it is up
}

func newAvailability(name string) *availability {
	l := &availability{name: name}
	l.raise()
	l.cut(errors.New("it has not been reached yet"))
	return l
}

func (l *availability) raise() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.era, l.end = context.WithCancel(context.Background())
	l.why = nil
}

func (l *availability) cut(why error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.why = l.outage(why)
	l.end()
}

// connecting marks the context of Connect, which works while the line is down.
type connecting struct{}

// state returns a context that ends with the line, or why it is down.
func (l *availability) state(ctx context.Context) (context.Context, error) {
	if era, ok := ctx.Value(connecting{}).(context.Context); ok {
		return era, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.era, l.why
}

// outageError is session.ErrNoDatabase, with the refusal that a caller is given.
type outageError struct{ *session.Refusal }

func (e outageError) Unwrap() []error { return []error{session.ErrNoDatabase, e.Refusal} }

func (l *availability) outage(why error) error {
	if known, ok := errors.AsType[outageError](why); ok {
		return known
	}
	const length = 400
	return outageError{session.Refuse(session.Unavailable, "database_unavailable", "%s is unavailable: %s", l.name, session.Excerpt(why.Error(), length))}
}

// Connect makes a store usable, at first or after Lose. It migrates the database and, until
// that has once succeeded, calls first, which may be nil and alone can use the store
// meanwhile. An error that time may cure is session.ErrNoDatabase.
func (s *Store) Connect(ctx context.Context, first func(context.Context) error) error {
	s.connecting.Lock()
	defer s.connecting.Unlock()
	if s.Down() == nil {
		return nil
	}
	err := s.database.migrate(ctx)
	ctx = context.WithValue(ctx, connecting{}, ctx)
	if err == nil && !s.prepared {
		err = s.prepare(ctx)
	}
	if err == nil {
		err = s.Reconcile(ctx) // the database may be an older one by now
	}
	if err == nil && !s.prepared && first != nil {
		err = first(ctx)
	}
	if err == nil {
		s.prepared = true
		s.availability.raise()
		return nil
	}
	s.availability.cut(err)
	if s.database.remote && passing(err) {
		return s.Down()
	}
	return fmt.Errorf("open %s: %w", s.database.name, err)
}

// Lose ends the transactions that are under way on a shared database, and has all
// fail with session.ErrNoDatabase until the next Connect.
func (s *Store) Lose(why error) { s.availability.cut(why) }

// Down returns, from memory, why the store cannot be used, or nil.
func (s *Store) Down() error {
	_, why := s.availability.state(context.Background())
	return why
}

// Ping reports whether the database lets us in, and changes nothing.
func (s *Store) Ping(ctx context.Context) error {
	if err := s.reader.db.PingContext(ctx); err != nil {
		return s.availability.outage(err)
	}
	return nil
}

// Name says where the database is, without its password.
func (s *Store) Name() string { return s.database.name }
