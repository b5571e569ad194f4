package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"

	"whowaits/internal/history/originals"
)

//go:embed migrations
var migrations embed.FS

// ErrNewer says that a database is in a format that we do not know yet.
var ErrNewer = errors.New("a newer whowaits has written it")

// database is all that differs between SQLite and PostgreSQL.
type database struct {
	name           string // for messages; it holds no password
	remote         bool   // it is reached over a network
	writer, reader access
	// originals are those that its messages may quote. A shared database has none.
	originals originals.Folder
	migrate   func(context.Context) error
}

// access is a way into a database.
type access struct {
	db    *sql.DB
	begin []string // the statements that open a transaction
}

func newMigrator(db *sql.DB, dialect goose.Dialect, folder string) (*goose.Provider, error) {
	files, err := fs.Sub(migrations, "migrations/"+folder)
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(dialect, db, files)
}

// migrateUp runs the migrations that are new, and refuses a later format.
func migrateUp(ctx context.Context, migrator *goose.Provider) error {
	have, know, err := migrator.GetVersions(ctx)
	if err != nil {
		return err
	}
	if have > know {
		return newerError(have, know)
	}
	_, err = migrator.Up(ctx)
	return err
}

func newerError(have, know int64) error {
	return fmt.Errorf("%w: its format is %d, and this one reads up to %d; upgrade whowaits", ErrNewer, have, know)
}
