package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"whowaits/internal/history/search"
)

// Everything stands for every session among the ids in Commit.Readmitted.
const Everything = "\x00"

var errDamagedFile = errors.New("the file is damaged")

// sqliteCode returns SQLite's extended code for err, or zero.
func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()
	}
	return 0
}

// IsDamage reports whether err says that what is stored is not what was written. A newer
// format, a full disk and a lack of permission are no damage.
func IsDamage(err error) bool {
	code := sqliteCode(err) & 0xff
	_, badJSON := errors.AsType[*json.SyntaxError](err)
	// SQLite has no code of its own for this fault in a header.
	badFormat := code == sqlite3.SQLITE_ERROR && strings.Contains(err.Error(), "unsupported file format")
	return badFormat || code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || badJSON || errors.Is(err, errDamagedFile) ||
		errors.Is(err, errDamaged) || errors.Is(err, errDamagedTotals) || errors.Is(err, search.ErrDamaged)
}

// Inspect looks for the damage to the SQLite file at path that SQLite would not report,
// and would make final. It must come before that file is opened.
func Inspect(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if info.Size() < smallestPage && info.Mode().IsRegular() {
		return fmt.Errorf("%w: only %d bytes of it are left", errDamagedFile, info.Size())
	}
	damaged, err := logDamaged(path)
	if damaged {
		return fmt.Errorf("%w: its write-ahead log fails its checksums", errDamagedFile)
	}
	return err
}

// Missing is the damage of a file that should be there.
func Missing() error { return fmt.Errorf("%w: it is missing", errDamagedFile) }

// Querier is a database, or a connection to one.
type Querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Check has SQLite go through some tables of a database or, if none is named, through all.
func Check(ctx context.Context, db Querier, tables ...string) error {
	if len(tables) == 0 {
		tables = []string{"1"} // a number asks for that many findings
	}
	for _, table := range tables {
		var verdict string
		if err := db.QueryRowContext(ctx, `PRAGMA quick_check(`+table+`)`).Scan(&verdict); err != nil {
			return err
		}
		if verdict != "ok" {
			return fmt.Errorf("%w: %.200q", errDamagedFile, verdict)
		}
	}
	return nil
}

// Damage yields an error that has shown the store to be damaged. Only Swap makes it stop.
func (s *Store) Damage() <-chan error { return s.damage }

func (s *Store) noteDamage(err error) error {
	if err != nil && IsDamage(err) {
		select {
		case s.damage <- err:
		default:
		}
	}
	return err
}

// Swap lets go of an SQLite file while replace puts another in its place, and then has all
// transcripts read again. Transactions wait meanwhile.
func (s *Store) Swap(ctx context.Context, replace func() error) error {
	s.indexing.Lock()
	defer s.indexing.Unlock()
	s.snapshotting.Lock()
	defer s.snapshotting.Unlock()
	resumeWriter, resumeReader := s.writer.suspend(), s.reader.suspend()
	err := replace()
	resumeReader()
	resumeWriter()
	select {
	case <-s.damage: // it was the old file's
	default:
	}
	if err != nil || s.Down() != nil {
		return err
	}
	s.backlog.Store(0)
	if err := errors.Join(s.prepare(ctx), s.Reconcile(ctx)); err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		t.commit.Readmitted = []string{Everything}
		return nil
	})
}
