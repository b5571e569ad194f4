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
	era context.Context // ends with the next outage
	end context.CancelFunc
	why error // nil while it is up
}

func newAvailability(name string) *availability {
	a := &availability{name: name}
	a.raise()
	a.cut(errors.New("it has not been reached yet"))
	return a
}

func (a *availability) raise() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.era, a.end = context.WithCancel(context.Background())
	a.why = nil
}

func (a *availability) cut(why error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.why = a.outage(why)
	a.end()
}

// connecting marks the context of Connect, which works while the database is marked down.
type connecting struct{}

// state returns a context that ends with the next outage, or why the database is down.
func (a *availability) state(ctx context.Context) (context.Context, error) {
	if era, ok := ctx.Value(connecting{}).(context.Context); ok {
		return era, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.era, a.why
}

// outageError is session.ErrNoDatabase, with the refusal that a caller is given.
type outageError struct{ *session.Refusal }

func (e outageError) Unwrap() []error { return []error{session.ErrNoDatabase, e.Refusal} }

func (a *availability) outage(why error) error {
	if known, ok := errors.AsType[outageError](why); ok {
		return known
	}
	const length = 400
	return outageError{session.Refuse(session.Unavailable, "database_unavailable", "%s is unavailable: %s", a.name, session.Excerpt(why.Error(), length))}
}

// Connect makes a store usable, at first or after Lose. It migrates the database and, until that
// has once succeeded and after each setback, calls first, which may be nil and alone can use the
// store meanwhile. An error that time may cure is session.ErrNoDatabase.
func (s *Store) Connect(ctx context.Context, first func(context.Context) error) error {
	s.connecting.Lock()
	defer s.connecting.Unlock()
	if s.Down() == nil {
		return nil
	}
	ctx = context.WithValue(ctx, connecting{}, ctx)
	err := s.awaitRestore(ctx)
	if err == nil {
		err = s.database.migrate(ctx)
	}
	if err == nil {
		err = s.meetSetback(ctx)
	}
	if err == nil && !s.prepared {
		if s.Setbacks() > 0 { // a read from before the outage may still run
			s.reader.suspend()()
		}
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
