package ingest

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"whowaits/internal/history/store"
)

var errDatabaseBusy = errors.New("the database is busy")

// databaseStamp differs whenever a SQLite database may have changed. It is zero
// if there is none.
type databaseStamp struct {
	file, wal store.Stamp
	// inUse says that it has the files that a writer keeps beside it.
	inUse bool
}

func stampDatabase(path string) (databaseStamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return databaseStamp{}, err
	}
	if !info.Mode().IsRegular() {
		return databaseStamp{}, errors.New("not a regular file")
	}
	s := databaseStamp{file: stampOf(info)}
	// SQLite keeps its other files beside the target of a link.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if wal, err := os.Stat(path + "-wal"); err == nil {
		// SQLite run as root sets the log's owner at each open, which moves its ctime.
		s.wal = store.Stamp{Size: wal.Size(), Changed: wal.ModTime().UnixNano()}
		_, err = os.Stat(path + "-shm")
		s.inUse = err == nil
	} else if journal, err := os.Stat(path + "-journal"); err == nil {
		s.inUse = journal.Size() > 0
	}
	return s, nil
}

// snapshots lends read transactions on another program's database, and writes
// nothing: neither to it nor beside it.
//
// Even a read-only connection creates a missing write-ahead log. So a database
// that nobody uses is opened as immutable, which takes no lock, and what was read
// counts only if the file has not changed meanwhile.
type snapshots struct {
	path   string
	db     *sql.DB // nil until needed
	opened databaseStamp
}

// read runs do in a transaction. It returns errDatabaseBusy if a later try may succeed.
func (s *snapshots) read(ctx context.Context, do func(*sql.Tx) error) error {
	if s.db == nil {
		if err := s.open(); err != nil {
			return err
		}
	}
	// A context that can be cancelled costs a goroutine for each query.
	tx, err := s.db.BeginTx(context.WithoutCancel(ctx), nil)
	if err == nil {
		err = do(tx)
		_ = tx.Rollback()
	}
	if !s.opened.inUse || err != nil {
		if now, _ := stampDatabase(s.path); now.inUse != s.opened.inUse || !now.inUse && now != s.opened || passing(err) {
			s.close()
			return errDatabaseBusy
		}
	}
	return err
}

func (s *snapshots) open() (err error) {
	if s.opened, err = stampDatabase(s.path); err != nil {
		return err
	}
	options := "mode=ro&immutable=1"
	if s.opened.inUse {
		options = "mode=ro&readonly_shm=1&_pragma=busy_timeout(50)"
	}
	location := (&url.URL{Path: "/" + strings.TrimPrefix(filepath.ToSlash(s.path), "/")}).EscapedPath()
	s.db, err = sql.Open("sqlite", "file:"+location+"?"+options)
	return err
}

// close lets go of the database, so that its last writer can tidy up after itself.
func (s *snapshots) close() {
	if s.db != nil {
		_ = s.db.Close()
		s.db = nil
	}
}

// codeOf returns SQLite's extended code for err, or zero.
func codeOf(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()
	}
	return 0
}

// passing reports whether err comes of what a writer is doing just now.
func passing(err error) bool {
	code := codeOf(err)
	return code&0xff == sqlite3.SQLITE_BUSY || code == sqlite3.SQLITE_PROTOCOL ||
		code == sqlite3.SQLITE_READONLY_RECOVERY || code == sqlite3.SQLITE_READONLY_CANTINIT
}
