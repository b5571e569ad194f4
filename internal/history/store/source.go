package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"

	"whowaits/internal/session"
)

// Source is an SQLite file of any format, from which plain SQL reads whatever rows it can.
type Source struct {
	ctx     context.Context
	db      *sql.DB
	partial map[string]bool // the tables of which something could not be read
	failure error           // of the disk itself
	copy    string          // a file to remove on closing
}

// OpenSource opens the file at path, and never changes it.
func OpenSource(ctx context.Context, path string) (*Source, error) {
	// With writable_schema SQLite puts up with a file that is cut short, and with a bad entry in the schema.
	db, err := sql.Open("sqlite", SQLiteDSN(path)+"&mode=ro&_pragma=writable_schema(1)")
	if err != nil {
		return nil, err
	}
	return &Source{ctx: ctx, db: db, partial: map[string]bool{}}, nil
}

// Close closes the file.
func (s *Source) Close() error {
	err := s.db.Close()
	if s.copy != "" {
		for _, suffix := range []string{"", "-wal", "-shm"} {
			_ = os.Remove(s.copy + suffix)
		}
	}
	return err
}

// Whole reports whether every row of a table has been read.
func (s *Source) Whole(table string) bool { return !s.partial[table] }

// column is one of a table's.
type column struct {
	name, kind       string
	required, keying bool
}

func (s *Source) columns(table string) (all []column) {
	var c column
	if _, err := s.scan(`SELECT name, type, "notnull", pk = 1 FROM pragma_table_info(?)`, []any{table},
		[]any{&c.name, &c.kind, &c.required, &c.keying}, func() error { all = append(all, c); return nil }); err != nil {
		return nil
	}
	return all
}

func (s *Source) has(table, name string) bool {
	return slices.ContainsFunc(s.columns(table), func(c column) bool { return c.name == name })
}

// format returns the latest migration that s is known to have had.
func (s *Source) format() (latest int64) {
	var version int64
	_ = s.Each("goose_db_version", `version_id`, []any{&version}, func() error { latest = max(latest, version); return nil })
	return latest
}

// Each scans some columns of every row that can be read into dest, and calls visit after each.
// A column that the table lacks is left alone. It returns the errors of visit, but none of reading.
func (s *Source) Each(table, columns string, dest []any, visit func() error) error {
	var names []string
	var into []any
	had := s.columns(table)
	for i, name := range strings.Split(columns, ",") {
		name = strings.TrimSpace(name)
		if name == "rowid" || slices.ContainsFunc(had, func(c column) bool { return c.name == name }) {
			names, into = append(names, name), append(into, dest[i])
		}
	}
	if len(had) == 0 || len(names) == 0 {
		s.partial[table] = true
		return s.ctx.Err()
	}
	rest := strings.Join(names, ", ") + ` FROM ` + table + ` NOT INDEXED `
	key := slices.IndexFunc(had, func(c column) bool { return c.keying })
	if hasRowids, _ := s.scan(`SELECT rowid FROM `+table+` LIMIT 0`, nil, nil, nil); hasRowids || key < 0 {
		return s.eachByRowid(table, rest, into, visit)
	}
	// What lies between the first damage and the last cannot be asked for.
	whole, err := s.scan(`SELECT `+rest, nil, into, visit)
	if !whole && err == nil {
		s.partial[table] = true
		_, err = s.scan(`SELECT `+rest+`ORDER BY `+had[key].name+` DESC`, nil, into, visit)
	}
	return err
}

// eachByRowid goes on after damage from each of the next rowids in turn, and then by ever longer steps.
func (s *Source) eachByRowid(table, rest string, dest []any, visit func() error) error {
	const patience = 4096
	var rowid int64
	for after, misses := int64(0), 0; misses < patience+40; misses++ {
		whole, err := s.scan(`SELECT rowid, `+rest+`WHERE rowid >= ? ORDER BY rowid`, []any{after + 1}, append([]any{&rowid}, dest...), func() error {
			if rowid <= after || rowid > math.MaxInt64/2 {
				return errEnough
			}
			after, misses = rowid, 0
			return visit()
		})
		if whole || err != nil {
			return err
		}
		s.partial[table], after = true, after+1<<max(misses-patience, 0)
	}
	return nil
}

// scan visits the rows of a query up to the first that cannot be read, and reports whether there is none such.
func (s *Source) scan(query string, args, dest []any, visit func() error) (whole bool, err error) {
	rows, err := s.db.QueryContext(s.ctx, query, args...)
	if err == nil {
		defer func() { _ = rows.Close() }()
		for rows.Next() {
			if unfit := rows.Scan(dest...); unfit != nil {
				return false, nil
			}
			if err := visit(); errors.Is(err, errEnough) {
				return false, nil
			} else if err != nil {
				return false, err
			}
		}
		err = rows.Err()
	}
	switch code := sqliteCode(err) & 0xff; code {
	case sqlite3.SQLITE_IOERR:
		s.failure = err
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM, sqlite3.SQLITE_FULL:
		return false, fmt.Errorf("read rows: %w", err) // these are no damage, and must not pass for a loss
	}
	return err == nil, s.ctx.Err()
}

// LastMachine returns the machine that was the last to use the first of some SQLite files that names one.
func LastMachine(ctx context.Context, paths ...string) (m session.Machine) {
	for _, path := range paths {
		if info, err := os.Stat(path); m.ID != "" || err != nil || info.Size() < smallestPage {
			continue
		}
		if s, err := OpenSource(ctx, path); err == nil {
			_ = s.Each("machines", `id, name`, []any{&m.ID, &m.Name}, func() error { return nil })
			_ = s.Close()
		}
	}
	return m
}
