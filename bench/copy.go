//go:build unix

package main

import (
	"context"
	"database/sql"
	"errors"

	"github.com/jackc/pgx/v5"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// copyTables gives a new PostgreSQL database the rows of an SQLite file, to be read only.
// The store would write the same rows there, but at a round trip for each statement.
func copyTables(ctx context.Context, path, address string) (err error) {
	migrated, err := store.Open(ctx, address, session.Machine{ID: "bench"})
	if err != nil {
		return err
	}
	if err := migrated.Close(); err != nil {
		return err
	}
	from, err := sql.Open("sqlite", store.SQLiteDSN(path))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, from.Close()) }()
	to, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, to.Close(ctx)) }()
	for _, table := range []string{"machines", "sessions", "client_totals", "session_stats", "day_stats", "chunks", "calls", "texts", "postings"} {
		if err := copyTable(ctx, from, to, table); err != nil {
			return err
		}
	}
	_, err = to.Exec(ctx, `VACUUM ANALYZE`) // as the server does by itself within minutes
	return err
}

func copyTable(ctx context.Context, from *sql.DB, to *pgx.Conn, table string) error {
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, dest := make([]any, len(columns)), make([]any, len(columns))
	for i := range dest {
		dest[i] = &values[i]
	}
	_, err = to.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		return values, rows.Scan(dest...)
	}))
	return err
}
