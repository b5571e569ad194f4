package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"
	"time"

	"whowaits/internal/session"
)

// tx is a connection in a transaction. It prepares each of its statements once.
//
// Most methods return no error, and pass any failure to fail. The first dooms the transaction: later
// writes do nothing, later reads return that failure, and so does the transaction, which is rolled
// back. Check err before doing anything that a rollback cannot undo.
type tx struct {
	txState
	ctx      context.Context
	conn     *sql.Conn
	machine  session.Machine
	remote   bool
	prepared map[string]*sql.Stmt
	codec    codec
	quotes   quotes

	// Of a remote database: the stretch of availability that conn belongs to, and what
	// ends a transaction that has stalled.
	era      context.Context
	watchdog *time.Timer
	heard    bool // it has answered since this was last cleared
}

// txState is what the present transaction has done. It is reset for the next.
type txState struct {
	now       session.Time // when it began
	err       error        // the failure that has doomed it
	queued    int64        // what it adds to the word backlog
	commit    Commit       // what it has changed
	pending   pendingTotals
	unsettled []int64  // sessions whose family must be recounted
	parents   []string // sessions that came or went, so that their subagents may have to move

	// Of a remote database:
	outbox    outbox
	deferring bool      // see deferWrites
	trips     int       // the round trips so far
	firstTrip time.Time // when it ended, which for a write is when it got its turn
	ahead     readAhead
	keys      keyReserve
}

func (t *tx) statement(query string) (*sql.Stmt, error) {
	if stmt, ok := t.prepared[query]; ok {
		return stmt, nil
	}
	stmt, err := t.conn.PrepareContext(t.ctx, query) //nolint:sqlclosecheck // kept with the connection
	if err != nil {
		return nil, err
	}
	if t.prepared == nil {
		t.prepared = map[string]*sql.Stmt{}
	}
	t.prepared[query] = stmt
	return stmt, nil
}

// exec runs a statement that gives no rows, unless the transaction has failed.
func (t *tx) exec(query string, args ...any) {
	switch {
	case t.err != nil || t.ahead.rehearsing:
	case t.remote && t.deferring:
		t.err = t.later(query, args)
	default:
		t.err = t.try(query, args...)
	}
}

// fail dooms the transaction, unless err is nil.
func (t *tx) fail(err error) { t.err = cmp.Or(t.err, err) }

// try is exec for the statements that begin and end a transaction, or run outside one.
func (t *tx) try(query string, args ...any) error {
	if t.remote {
		return t.tryRemote(query, args)
	}
	stmt, values, err := t.bind(query, args)
	if err == nil {
		_, err = stmt.ExecContext(t.ctx, values...)
	}
	return err
}

func (t *tx) bind(query string, args []any) (stmt *sql.Stmt, values []any, err error) {
	stmt, err = t.statement(query)
	if err != nil {
		return nil, nil, err
	}
	values, err = plainValues(args)
	return stmt, values, err
}

// plainValues returns args in the forms that every database takes alike: text with no
// NUL or invalid Unicode, and truth as 0 or 1.
func plainValues(args []any) ([]any, error) {
	values := make([]any, len(args))
	for i, arg := range args {
		value, err := driver.DefaultParameterConverter.ConvertValue(arg)
		if err != nil {
			return nil, err
		}
		switch v := value.(type) {
		case string:
			value = session.Clean(v)
		case bool:
			value = int64(0)
			if v {
				value = int64(1)
			}
		}
		values[i] = value
	}
	return values, nil
}

// errEnough ends a call of each early, with no error.
var errEnough = errors.New("enough rows")

// each scans every row of query into dest, and calls visit after each.
func (t *tx) each(query string, args, dest []any, visit func() error) error {
	if t.err != nil {
		return t.err
	}
	if t.remote {
		return t.eachRemote(query, args, dest, visit)
	}
	stmt, values, err := t.bind(query, args)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(t.ctx, values...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		if err := visit(); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

// one scans the first row of query into dest, and reports whether there was one.
func (t *tx) one(query string, args []any, dest ...any) (found bool, err error) {
	err = t.each(query, args, dest, func() error {
		found = true
		return errEnough
	})
	return found, err
}

// exists reports whether a query, or a write with RETURNING, gives a row of one integer.
// A failure dooms the transaction.
func (t *tx) exists(query string, args ...any) bool { return t.scan(query, args, new(int64)) }

// scan is like one, but a failure dooms the transaction instead of being returned.
func (t *tx) scan(query string, args []any, dest ...any) (found bool) {
	found, err := t.one(query, args, dest...)
	t.fail(err)
	return found
}

// selectAll returns the values of a query's only column.
func selectAll[T any](t *tx, query string, args ...any) ([]T, error) {
	var value T
	return collect(t, query, args, &value, &value)
}

// collect returns a copy of *row for each row of query. dest points into *row.
func collect[T any](t *tx, query string, args []any, row *T, dest ...any) ([]T, error) {
	var all []T
	err := t.each(query, args, dest, func() error {
		all = append(all, *row)
		return nil
	})
	return all, err
}

// marks returns n placeholders, separated by commas.
func marks(n int) string {
	return strings.TrimSuffix(strings.Repeat("?, ", n), ", ")
}

// anys returns values as the arguments of a query.
func anys[T any](values []T) []any {
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	return args
}

// listOf returns some values, one at least, as the right side of IN. It repeats the
// last to reach a power of two, so that few statements serve every length.
func listOf[T any](values []T) (list string, args []any) {
	args = anys(values)
	for len(args)&(len(args)-1) != 0 {
		args = append(args, args[len(args)-1])
	}
	return `(` + marks(len(args)) + `)`, args
}

// conditions builds a WHERE clause from fixed fragments and their arguments.
type conditions struct {
	parts []string
	args  []any
}

func (c conditions) and(part string, args ...any) conditions {
	return conditions{append(slices.Clip(c.parts), part), append(slices.Clip(c.args), args...)}
}

func (c conditions) where() string {
	if len(c.parts) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(c.parts, " AND ")
}
