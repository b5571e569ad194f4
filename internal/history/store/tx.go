package store

import (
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
type tx struct {
	ctx      context.Context
	conn     *sql.Conn
	machine  session.Machine
	spell    func(query string) string
	prepared map[string]*sql.Stmt
	codec    codec
	quotes   quotes
	queued   int64  // what the present transaction adds to the word backlog
	commit   Commit // what the present transaction has changed
	pending  pendingTotals

	// Of a remote database: the stretch of the line that conn belongs to, and what
	// ends a transaction that has stalled.
	era      context.Context
	watchdog *time.Timer
}

func (t *tx) statement(query string) (*sql.Stmt, error) {
	if t.watchdog != nil {
		t.watchdog.Reset(silenceLimit)
	}
	if stmt, ok := t.prepared[query]; ok {
		return stmt, nil
	}
	stmt, err := t.conn.PrepareContext(t.ctx, t.spell(query)) //nolint:sqlclosecheck // kept with the connection
	if err != nil {
		return nil, err
	}
	if t.prepared == nil {
		t.prepared = map[string]*sql.Stmt{}
	}
	t.prepared[query] = stmt
	return stmt, nil
}

func (t *tx) exec(query string, args ...any) error {
	stmt, err := t.statement(query)
	if err != nil {
		return err
	}
	if args, err = plainValues(args); err == nil {
		_, err = stmt.ExecContext(t.ctx, args...)
	}
	return err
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
	stmt, err := t.statement(query)
	if err != nil {
		return err
	}
	if args, err = plainValues(args); err != nil {
		return err
	}
	rows, err := stmt.QueryContext(t.ctx, args...)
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
