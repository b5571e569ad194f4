package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"whowaits/internal/sys"
)

// SaveSnapshot replaces the file at path with a small SQLite database of all that the originals
// cannot give again. It has no indexes and no conversations. Writes go on meanwhile.
func (s *Store) SaveSnapshot(ctx context.Context, path string) error {
	// The file is then no older than the snapshot, even if its log is lost.
	if _, err := s.emptyLog(ctx); err != nil {
		return fmt.Errorf("take a snapshot: %w", err)
	}
	s.snapshotting.Lock()
	defer s.snapshotting.Unlock()
	draft := path + ".new"
	defer func() { _ = os.Remove(draft) }()
	file, err := os.OpenFile(draft, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err == nil {
		err = errors.Join(s.noteDamage(s.writeSnapshot(ctx, draft)), file.Sync(), file.Close())
	}
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		return fmt.Errorf("take a snapshot: %w", err)
	}
	sys.SyncFolder(filepath.Dir(path))
	return nil
}

func (s *Store) writeSnapshot(ctx context.Context, path string) error {
	db, err := sql.Open("sqlite", SQLiteDSN(path)+fmt.Sprintf("&_pragma=page_size(%d)&_pragma=journal_mode(OFF)&_pragma=synchronous(OFF)", pageSize))
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	db.SetMaxOpenConns(1)
	if _, err := db.ExecContext(ctx, `ATTACH ? AS live`, SQLiteDSN(s.database.name)+"&mode=ro"); err != nil {
		return err
	}
	script := []string{`BEGIN`}
	for table, columns := range snapshotColumns() {
		script = append(script, `CREATE TABLE main.`+table+` AS SELECT `+columns+` FROM live.`+table)
	}
	_, err = db.ExecContext(ctx, strings.Join(append(script, `COMMIT`), ";"))
	return err
}

// snapshotColumns returns what a snapshot has of each table.
func snapshotColumns() map[string]string {
	all := map[string]string{"goose_db_version": `version_id`, "machines": `*`, "sessions": `key, ` + rowColumns, "session_stats": `*`}
	for _, table := range plainTables {
		if !table.ofDamagedOnly {
			all[table.name] = `*`
		}
	}
	all["hidden"] = hiddenColumns + `, CASE WHEN id NOT IN (SELECT session_id FROM live.originals) THEN conversation END AS conversation`
	return all
}

const hiddenColumns = `id, machine, destroy_at, listed, client, title, directory, last_seen, only_copy, facts`

// SnapshotIsCurrent reports whether there is a snapshot at path, in today's format.
func SnapshotIsCurrent(ctx context.Context, path string) bool {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return false
	}
	snapshot, err := OpenSource(ctx, path)
	if err != nil {
		return false
	}
	defer func() { _ = snapshot.Close() }()
	return snapshot.format() == latestFormat()
}
