package ingest

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"log/slog"
	"math"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/fxamacker/cbor/v2"
	sqlite3 "modernc.org/sqlite/lib"

	"whowaits/internal/agent"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// errNotNow ends a reading that has nothing for the store.
var errNotNow = errors.New("there is nothing to store")

// rowsRead is what one pass over a session's rows gave.
type rowsRead struct {
	agent.Reading
	batch  session.Batch
	reader []byte // the reader's state after it
}

// readRows is read for a session in a database.
func (ix *Index) readRows(ctx context.Context, r *reading, budget int64, streams map[string]bool) error {
	f, d := r.file, r.file.database
	if d.stalled {
		return errNotNow
	}
	if err := ix.enter(ctx, r, streams); err != nil {
		return err
	}
	delete(d.active, f)
	if f.keptOut(&r.cursor) {
		r.update.File = &store.File{Path: f.path, Stream: f.stream, Stamp: f.stamp}
		return nil
	}
	got, to, err := ix.nextRows(ctx, r, budget)
	if err != nil {
		return err
	}
	whole := to == nil && (len(r.kept.Originals) > 0 || r.cursor.Path != "" || r.cursor.Stored > 0)
	if len(got.batch.Messages) > 0 && f.stored != (store.Stamp{}) && !whole {
		f.modified = session.Now()
	}
	if got.Unfinished && f.isRecent() {
		d.active[f] = true
	}
	stamp := sessionStamp(got.Version, got.Unfinished)
	if !whole && stamp == f.stored && !got.More && bytes.Equal(got.reader, r.cursor.Parser) {
		ix.tree.finish(f, stamp)
		return errNotNow
	}
	// Until all is read, the stamp says so: Flaws and a restart go by the file.
	defer func() {
		r.update.File = &store.File{Path: f.path, Stream: f.stream, Stamp: sessionStamp(got.Version, got.Unfinished || got.More)}
	}()
	if to == nil {
		if to, got.Lines, err = lackingLines(r.kept, originals.Rows, got.Lines); err != nil {
			return err
		}
	}
	if to == nil {
		to, err = ix.begin(ctx, r, &got.batch, !got.More)
		if to == nil {
			return err
		}
	}
	r.update.Found, r.bytes, r.done = true, got.Bytes, !got.More
	if whole || ix.originalsOnly {
		if err := to.AppendLines(got.Lines); err != nil || ix.originalsOnly {
			return err
		}
		return ix.reread(ctx, r, to, got.reader)
	}
	ix.storeRows(r, to, &got)
	return nil
}

// nextRows reads on from the cursor, and returns the original that it is in. If the cursor
// cannot go on, it reads from the start.
func (ix *Index) nextRows(ctx context.Context, r *reading, budget int64) (got rowsRead, current *originals.Original, err error) {
	c := &r.cursor
	current = ix.resumable(r)
	if current != nil && current.Kind == originals.Rows && current.Length == c.Position && len(c.Parser) > 0 && !ix.originalsOnly {
		got, err = readRowsFrom(ctx, r.file, c.Parser, budget)
		if err != nil || !got.Restart {
			return got, current, err
		}
	}
	if len(r.kept.Originals) > 0 || c.Path != "" || c.Stored > 0 || ix.originalsOnly {
		budget = math.MaxInt64
	}
	got, err = readRowsFrom(ctx, r.file, nil, budget)
	return got, nil, err
}

func readRowsFrom(ctx context.Context, f *file, state []byte, budget int64) (got rowsRead, err error) {
	d := f.database
	reader := d.NewReader(f.sessionID)
	got.Restart = state != nil && cbor.Unmarshal(state, reader) != nil
	if got.Restart {
		return got, nil
	}
	got.batch.Details.Client = f.log.client.Name
	err = d.snapshots.read(ctx, func(tx *sql.Tx) (err error) {
		got.Reading, err = reader.Read(context.WithoutCancel(ctx), tx, budget, &got.batch)
		return err
	})
	switch {
	case errors.Is(err, session.ErrNotFound):
		return got, fs.ErrNotExist
	case errors.Is(err, errDatabaseBusy) || codeOf(err)&0xff == sqlite3.SQLITE_CANTOPEN:
		d.stalled, d.settled, d.changedAt = true, false, time.Now() // no fault of this session's
		return got, errNotNow
	case err != nil:
		return got, err
	}
	got.reader, err = cbor.Marshal(reader)
	return got, err
}

// lackingLines returns the original of this kind that takes a session's lines, if it has one, and those that it lacks.
func lackingLines(kept *originals.Session, kind originals.Kind, lines []byte) (to *originals.Original, lacking []byte, err error) {
	for _, o := range kept.Originals {
		if o.Kind == kind && !o.Damaged {
			to = o
		}
	}
	if to == nil {
		return nil, lines, nil
	}
	r, err := to.Open()
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	held := map[uint64]bool{}
	err = eachRow(r, func(line string) bool { held[xxhash.Sum64String(line)] = true; return true })
	for line := range bytes.Lines(lines) {
		if !held[xxhash.Sum64(line)] {
			lacking = append(lacking, line...)
		}
	}
	return to, lacking, err
}

// storeRows has r store what follows the cursor.
func (ix *Index) storeRows(r *reading, to *originals.Original, got *rowsRead) {
	was, c, b := *to, r.cursor, bookmarkOf(&r.cursor)
	ix.writeMeanwhile(r, &addition{to: to, content: got.Lines, edges: originals.Complete})
	if got.Corrupt+got.Oversized > 0 {
		slog.Warn("skipped rows of a transcript", "path", r.file.path, "corrupt", got.Corrupt, "too_large", got.Oversized)
	}
	c.Skipped.Corrupt += got.Corrupt
	c.Skipped.Oversized += got.Oversized
	c.Skipped.Failed += got.Failed
	c.Skipped.Unknown += got.batch.Unknown
	was.Length += int64(len(got.Lines))
	c.Parser, c.Position, b.Current = got.reader, was.Length, was.Number
	b.note(extentOf(&was))
	r.update.Batch, r.parsed = got.batch, true
	ix.advance(r, c, b, &was.Header, c.Stored+len(got.batch.Messages))
}
