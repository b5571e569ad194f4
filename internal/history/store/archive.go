package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"whowaits/internal/history/originals"
	"whowaits/internal/session"
)

// readArchive runs do in a transaction on an SQLite file, which not even closing it will change.
func readArchive(ctx context.Context, path string, machine session.Machine, do func(*tx) error) error {
	db, err := sql.Open("sqlite", SQLiteDSN(path)+"&mode=ro")
	if err != nil {
		return err
	}
	s := &Store{database: &database{originals: originals.In(filepath.Dir(path))}, machine: machine, availability: newAvailability(path)}
	s.availability.raise()
	archive := s.newPool(access{db: db, begin: []string{`BEGIN`}}, 1)
	return errors.Join(archive.transact(ctx, do), archive.close())
}

// formatOneViews stand, on one connection, for what format 1 lacks of the tables that are read from an archive.
const formatOneViews = `
	CREATE TEMP VIEW sessions AS SELECT *, '' AS numbering, 0 AS helper, 0 AS nested, 0 AS orphan,
		'' AS project, '' AS worktree, NULL AS spending FROM main.sessions;
	CREATE TEMP VIEW session_stats AS SELECT *, '' AS project FROM main.session_stats;
	CREATE TEMP VIEW cursors AS SELECT *, 0 AS failed, 0 AS version, 0 AS messages, NULL AS originals FROM main.cursors;
	CREATE TEMP VIEW hidden AS SELECT '' AS id WHERE 0;
	CREATE TEMP VIEW prompts (` + promptColumns + `) AS SELECT '', '', 0, '', '', '', '', '' WHERE 0;
	CREATE TEMP VIEW unscrubbed AS SELECT '' AS session_id WHERE 0`

// format returns the latest migration that an SQLite archive has had, or ErrNewer. From
// then on t reads it as if it had had all.
func (t *tx) format() (version int64, err error) {
	if _, err := t.one(`SELECT MAX(version_id) FROM goose_db_version`, nil, &version); err != nil {
		return 0, fmt.Errorf("it cannot be read as an archive of whowaits: %w", err)
	}
	if version == 1 {
		return version, t.execOnce(formatOneViews)
	}
	return version, refuseNewer(version)
}

// latestFormat returns the number of our last migration of SQLite.
func latestFormat() int64 {
	known, _ := fs.ReadDir(migrations, "migrations/sqlite") // it is embedded
	return int64(len(known))
}

// refuseNewer returns ErrNewer if an SQLite archive has had a migration that we lack.
func refuseNewer(version int64) error {
	if latest := latestFormat(); version > latest {
		return newerError(version, latest)
	}
	return nil
}
