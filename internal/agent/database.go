package agent

import (
	"context"
	"database/sql"
	"errors"
	"iter"

	"whowaits/internal/session"
)

// MaxRecord is the size in bytes past which a line or a row is left out.
const MaxRecord = 32 << 20

// ErrUnknownTables is the error of a Database that is sound, but whose tables or columns are new to us.
var ErrUnknownTables = errors.New("its tables are not those of any version that this whowaits knows")

// Database is a SQLite file of transcripts that an agent updates in place. The
// index opens it, for reading only, and lends each call a short transaction.
type Database struct {
	Path string
	// List returns every session. It reads no message's content.
	List func(ctx context.Context, tx *sql.Tx) ([]Listing, error)
	// Grown returns the sessions that have gained a message since it gave mark, at
	// a cost that follows those messages, and the next mark. Given a negative
	// mark it returns only the next. What it misses, List shows.
	Grown func(ctx context.Context, tx *sql.Tx, mark int64) (ids []string, next int64, err error)
	// NewReader returns a reader for the start of a session.
	NewReader func(sessionID string) Reader
	// Replay adds a whole session to b, from all the Lines that readers have given of it.
	Replay func(lines iter.Seq[string], b *session.Batch) Reading
}

// Listing is one session in a database.
type Listing struct {
	ID      string
	Updated session.Time // it decides only what is read first
	// Version differs once the session has gained a message or changed its details.
	Version int64
}

// Reader turns a session's rows into messages, each once it will no longer change.
// Like a Parser, it remembers only its exported fields.
type Reader interface {
	// Read adds what is new to b, and stops after about budget bytes. It returns
	// session.ErrNotFound if the session is gone. A bad row is counted, and is
	// no error.
	Read(ctx context.Context, tx *sql.Tx, budget int64, b *session.Batch) (Reading, error)
}

// Reading is how a Read went.
type Reading struct {
	Version            int64 // as in Listing
	Bytes              int64
	Corrupt, Oversized int
	Failed             int // rows that made the reader panic
	// Lines holds the rows that were read, a line each, less those that are unchanged since the last Read.
	Lines []byte
	// Restart says that rows have appeared behind the reader, which has read nothing and is spent.
	Restart bool
	// More says that the budget ran out.
	More bool
	// Unfinished says that rows may yet change while Version stays the same.
	Unfinished bool
}
