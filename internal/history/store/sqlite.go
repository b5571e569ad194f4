package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the driver

	"whowaits/internal/history/originals"
)

const (
	pageSize     = 8192
	smallestPage = 512
	busyTimeout  = 10_000 // ms
)

// SQLiteDSN names the file at path to the "sqlite" driver. More options may be appended.
// Without fullfsync, macOS leaves what is synced in the drive's cache. Other systems ignore it.
func SQLiteDSN(path string) string {
	location := (&url.URL{Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).EscapedPath()
	return fmt.Sprintf("file:%s?_pragma=busy_timeout(%d)&_pragma=fullfsync(1)", location, busyTimeout)
}

var layout = fmt.Sprintf("&_pragma=page_size(%d)&_journal_mode=WAL", pageSize)

// CreateSQLite makes a database at path, with the layout that some DSN options give, unless
// there is a file. It appears whole, so that an empty file is always a damaged one.
func CreateSQLite(ctx context.Context, path, layout string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	draft := path + ".new"
	if err := execAlone(ctx, SQLiteDSN(draft)+layout, `SELECT 1`); err != nil {
		return err
	}
	// A log that has lost its database must not be taken for the new one's.
	if err := os.Rename(path+"-wal", fmt.Sprint(path, "-wal.", time.Now().Unix())); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(draft, path)
}

func openSQLite(path string) (*database, error) {
	dsn := SQLiteDSN(path)
	writer, err := sql.Open("sqlite", dsn+layout+"&_pragma=synchronous(NORMAL)&_pragma=secure_delete(1)"+
		"&_pragma=journal_size_limit(41943040)&_pragma=wal_autocheckpoint(4000)&_pragma=cache_size(-8000)&_pragma=temp_store(MEMORY)")
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	reader, err := sql.Open("sqlite", dsn+"&_pragma=query_only(1)")
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), writer.Close())
	}
	return &database{
		name: path, writer: access{writer, []string{`BEGIN IMMEDIATE`}}, reader: access{reader, []string{`BEGIN`}},
		originals: originals.In(filepath.Dir(path)),
		migrate: func(ctx context.Context) error {
			if err := CreateSQLite(ctx, path, layout); err != nil {
				return err
			}
			migrator, err := newMigrator(writer, goose.DialectSQLite3, "sqlite")
			if err != nil {
				return err
			}
			return migrateUp(ctx, migrator)
		},
	}, nil
}

// execAlone runs one statement on a connection of its own.
func execAlone(ctx context.Context, dsn, query string, args ...any) error {
	db, err := sql.Open("sqlite", dsn)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, query, args...)
	return errors.Join(err, db.Close())
}
