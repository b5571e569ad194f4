package store

import (
	"context"

	"whowaits/internal/session"
)

// Cursor is how far a stream has been read: a session in its originals, or else one file.
type Cursor struct {
	Stream   string
	Path     string // the transcript that was read last; empty if nothing has been
	Position int64  // in bytes, within the original that is read on
	Checksum uint32 // of every byte before Position
	Skipping bool   // Position lies inside a line that is too long
	Skipped  Skipped
	Parser   []byte // the parser's state
	Version  int    // of that parser
	// Originals says which were read, in the reader's own form. They hold the first
	// Messages of the stored ones. A cursor of format 1 has neither.
	Originals []byte
	Messages  int

	// Revision is that of the stored cursor, and must come back with what is read after it.
	Revision int64
	// Elsewhere says that another machine read this far. Path is then none of ours.
	Elsewhere bool
	// Stored and Provisional are the session's Messages and Provisional.
	Stored      int
	Provisional bool
	// Deleted says that the stream's session is kept out, so it need not be read.
	Deleted bool
	// Revival, unless zero, says that it is kept out only for its age: a source that
	// has changed since this moment may bring it back.
	Revival session.Time
}

// Skipped counts the records of a stream that gave nothing.
type Skipped struct {
	Corrupt, Oversized, Unknown int
	Failed                      int // they made the parser panic
}

// Cursor returns how far a stream has been read, which for a new one is nowhere. A
// session's cursor may have been moved by any machine that has a copy of it.
func (s *Store) Cursor(ctx context.Context, stream string) (Cursor, error) {
	return get(ctx, s, "read how far a transcript is stored", func(t *tx) (c Cursor, err error) {
		t.lastly(func() { c = t.fullCursor(&s.retention, stream) })
		return c, nil
	})
}

// KnownStreams returns the streams of which anything is stored. Any other has a blank Cursor.
func (s *Store) KnownStreams(ctx context.Context) (map[string]bool, error) {
	ids, err := get(ctx, s, "list the stored sessions", func(t *tx) ([]string, error) {
		return selectAll[string](t, `SELECT id FROM sessions UNION SELECT id FROM tombstones UNION SELECT stream FROM cursors`)
	})
	known := make(map[string]bool, len(ids))
	for _, id := range ids {
		known[id] = true
	}
	return known, err
}

// fullCursor is cursor with what is stored of its session.
func (t *tx) fullCursor(k *Retention, stream string) Cursor {
	c, err := t.cursor(stream)
	t.fail(err)
	t.scan(`SELECT messages, provisional FROM sessions WHERE id = ?`, []any{stream}, &c.Stored, &c.Provisional)
	if c.Path != "" && !c.Elsewhere {
		return c
	}
	ts := t.tombstone(stream)
	c.Deleted = ts.cause != ""
	if ts.cause == causeExpired && (ts.owner == "" || !t.deleted(ts.owner)) { // a part comes back only with its owner
		c.Revival = k.Cutoff()
	}
	return c
}

// SessionReadFrom returns the session whose transcript was last at a path, or "". It looks at every cursor.
func (s *Store) SessionReadFrom(ctx context.Context, path string) (string, error) {
	return get(ctx, s, "find the session of "+path, func(t *tx) (id string, err error) {
		// Subagents may have been read from it too.
		_, err = t.one(`
			SELECT stream FROM cursors LEFT JOIN sessions s ON s.id = stream WHERE cursors.machine = ? AND path = ? AND revision > 0
			ORDER BY COALESCE(s.parent_id, '') <> '' LIMIT 1`, []any{t.machine.ID, []byte(path)}, &id)
		return id, err
	})
}

const (
	cursorOfStream = ` FROM cursors WHERE stream = ? AND (machine = ? OR revision > 0)`
	cursorColumns  = `machine, revision, path, position, checksum, skipping, corrupt, oversized, unknown, failed, parser, version, originals, messages`
)

func (t *tx) cursor(stream string) (Cursor, error) {
	c, machine := Cursor{Stream: stream}, t.machine.ID
	_, err := t.one(`SELECT `+cursorColumns+cursorOfStream, []any{stream, t.machine.ID},
		&machine, &c.Revision, &c.Path, &c.Position, &c.Checksum, &c.Skipping,
		&c.Skipped.Corrupt, &c.Skipped.Oversized, &c.Skipped.Unknown, &c.Skipped.Failed, &c.Parser, &c.Version, &c.Originals, &c.Messages)
	c.Elsewhere = machine != t.machine.ID
	if c.Elsewhere {
		c.Path = machine + ":" + c.Path
	}
	return c, err
}

// saveCursor makes c the cursor of its stream, for every machine if that is a session.
func (t *tx) saveCursor(c *Cursor, ofSession bool) {
	var revision int64
	t.scan(`DELETE`+cursorOfStream+` RETURNING revision`, []any{c.Stream, t.machine.ID}, &revision)
	if ofSession {
		revision++
	}
	t.insertCursor(c, revision)
}

func (t *tx) insertCursor(c *Cursor, revision int64) {
	t.exec(`INSERT INTO cursors (stream, `+cursorColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		c.Stream, t.machine.ID, revision, []byte(c.Path), c.Position, c.Checksum, c.Skipping,
		c.Skipped.Corrupt, c.Skipped.Oversized, c.Skipped.Unknown, c.Skipped.Failed, c.Parser, c.Version, c.Originals, c.Messages)
}

// overtaken reports whether r has moved on since u's read began.
func (t *tx) overtaken(r *row, u *Update) bool {
	if u.Cursor == nil {
		return u.Mode == Refuse
	}
	if r.Messages != u.Cursor.Stored && (u.Mode != Append || len(u.Batch.Messages) > 0) {
		return true
	}
	return t.revisionOf(u.Cursor.Stream) != u.Cursor.Revision
}

func (t *tx) revisionOf(stream string) (revision int64) {
	t.scan(`SELECT revision`+cursorOfStream, []any{stream, t.machine.ID}, &revision)
	return revision
}
