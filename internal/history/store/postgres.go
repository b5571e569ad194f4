package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"whowaits/internal/session"
)

// lockWrites waits for the turn to write. Its number spells "whowaits".
const lockWrites = `SELECT pg_advisory_xact_lock(8604249646617425011)`

// IsURL reports whether a location names a PostgreSQL database.
func IsURL(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// PostgresConfig reads a database's URL. Its error does not repeat the URL, which may hold a password.
func PostgresConfig(url string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, errors.New("the database's URL cannot be read; write it as postgres://USER:PASSWORD@HOST/DATABASE")
	}
	// The rest of such a password is read as one of these, which errors and the log repeat.
	for _, name := range []string{config.Host, config.Database} {
		if strings.Contains(name, "@") && strings.Contains(url, name) && !strings.Contains(url, "host="+name) {
			return nil, errors.New("the database's URL has an @ out of place; in a password, write @ as %40 and / as %2F")
		}
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "whowaits")
	prepareSessions(&config.Config, map[string]string{
		// A laptop that sleeps in the middle of a write must not keep the turn.
		"idle_in_transaction_session_timeout": "10s",
		"lock_timeout":                        "15s",
		"whowaits.format":                     "2", // lets us past the trigger refuse_format_1
		"jit":                                 "off",
		// Every query is written for an index. With stale statistics the planner would scan for a page.
		"enable_seqscan": "off", "enable_bitmapscan": "off", "enable_hashjoin": "off", "enable_mergejoin": "off",
	})
	return config, nil
}

func openPostgres(url string) (*database, error) {
	config, err := PostgresConfig(url)
	if err != nil {
		return nil, err
	}
	d := &database{
		name:   fmt.Sprintf("the database %s at %s:%d", cmp.Or(config.Database, config.User), config.Host, config.Port),
		writer: access{stdlib.OpenDB(*config), []string{`BEGIN ISOLATION LEVEL READ COMMITTED`, lockWrites}},
		reader: access{stdlib.OpenDB(*config), []string{`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`}},
		remote: true,
	}
	// Our pools keep the connections, and know when one is stale.
	d.writer.db.SetMaxIdleConns(0)
	d.reader.db.SetMaxIdleConns(0)
	d.migrate = func(ctx context.Context) error { return migratePostgres(ctx, config, d.writer.db) }
	return d, nil
}

func migratePostgres(ctx context.Context, config *pgx.ConnConfig, db *sql.DB) error {
	migrator, err := newMigrator(db, goose.DialectPostgres, "postgres")
	if err != nil {
		return err
	}
	turn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = turn.Close(ctx) }()
	brief, cancel := context.WithTimeout(ctx, silenceLimit)
	defer cancel()
	// With nothing to migrate there is no need to wait for whoever is writing.
	var have int64
	known := migrator.ListSources()
	if turn.QueryRow(brief, `SELECT MAX(version_id) FROM `+goose.DefaultTablename).Scan(&have) == nil && have == known[len(known)-1].Version {
		return nil
	}
	// A transaction of its own holds the turn, since each migration is one too.
	if _, err := turn.Exec(brief, `SET idle_in_transaction_session_timeout = '10min'; BEGIN; `+lockWrites); err != nil {
		return err
	}
	return migrateUp(ctx, migrator)
}

// passing reports whether err comes from the network or the state of the server, and
// not from a setting or from what was asked.
func passing(err error) bool {
	if refusedByPooler(err) {
		return false
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Connection, resources, shutdown, system; lock timeout, idle timeout, read-only standby.
		return hasCode(refusal, "08", "53", "57", "58", "55P03", "25P03", "25006")
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	return connecting || network || slices.ContainsFunc(
		[]error{session.ErrNoDatabase, driver.ErrBadConn, pgconn.ErrConnClosed, io.EOF, io.ErrUnexpectedEOF},
		func(cause error) bool { return errors.Is(err, cause) })
}

// Unfit reports whether the database refused a write for what it holds, and always will.
func Unfit(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && hasCode(refusal, "22", "23", "54") // data, constraints, limits
}

func hasCode(err *pgconn.PgError, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(err.Code, prefix) })
}

// hangUp closes the socket of a connection to PostgreSQL, since a polite end waits for answers.
func hangUp(conn any) error {
	if c, ok := conn.(*stdlib.Conn); ok {
		_ = c.Conn().PgConn().Conn().Close()
	}
	return nil
}

// numberMarks turns the "?" that mark our arguments into PostgreSQL's own.
func numberMarks(query string) string {
	var out strings.Builder
	for i, part := range strings.Split(query, "?") {
		if i > 0 {
			fmt.Fprint(&out, "$", i)
		}
		out.WriteString(part)
	}
	return out.String()
}
