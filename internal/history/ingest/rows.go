package ingest

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"
	sqlite3 "modernc.org/sqlite/lib"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/store"
)

// readRows is read for a session in a database. If the rows bring nothing new,
// it returns a reading with no file.
func (ix *Index) readRows(ctx context.Context, f *file, budget int64, streams map[string]bool) (reading, error) {
	d := f.database
	if d.stalled {
		return reading{}, nil
	}
	if streams[f.stream] {
		return reading{}, errStreamBusy
	}
	streams[f.stream] = true
	cursor, err := ix.store.Cursor(ctx, f.stream)
	if err != nil {
		return reading{}, errors.Join(errStore, err)
	}
	if f.keptOut(&cursor) {
		delete(d.active, f)
		return f.passOver(f.stamp), nil
	}
	r := reading{file: f, update: store.Update{SessionID: f.stream}}
	reader := d.NewReader(f.sessionID)
	if len(cursor.Parser) > 0 && cbor.Unmarshal(cursor.Parser, reader) != nil {
		reader, r.update.Restart = d.NewReader(f.sessionID), true
	}
	batch := &r.update.Batch
	batch.Details.Client = f.log.client.Name
	var got agent.Reading
	err = d.snapshots.read(ctx, func(tx *sql.Tx) (err error) {
		got, err = reader.Read(context.WithoutCancel(ctx), tx, budget, batch)
		return err
	})
	switch {
	case errors.Is(err, session.ErrNotFound):
		return reading{}, fs.ErrNotExist
	case errors.Is(err, errDatabaseBusy) || codeOf(err)&0xff == sqlite3.SQLITE_CANTOPEN:
		d.stalled, d.settled, d.changedAt = true, false, time.Now() // no fault of this session's
		return reading{}, nil
	case err != nil:
		return reading{}, err
	}
	state, err := cbor.Marshal(reader)
	if err != nil {
		return reading{}, err
	}

	delete(d.active, f)
	if len(batch.Messages) > 0 && f.stored != (store.Stamp{}) {
		f.modified = session.Now()
	}
	if got.Unfinished && f.isRecent() {
		d.active[f] = true
	}
	stamp := sessionStamp(got.Version, got.Unfinished)
	// A copy that is behind another machine's gives only a notice of what it lacks.
	if cursor.Elsewhere && !got.More && !slices.ContainsFunc(batch.Messages, func(m session.Message) bool { return m.Kind != session.Notice }) {
		return f.passOver(stamp), nil
	}
	if stamp == f.stored && !got.More && bytes.Equal(state, cursor.Parser) {
		ix.tree.finish(f, stamp)
		return reading{}, nil
	}
	if r.update.Restart = r.update.Restart || got.Restart; r.update.Restart {
		cursor.Skipped = store.Skipped{}
	}
	if got.Corrupt+got.Oversized > 0 {
		slog.Warn("skipped rows of a transcript", "path", f.path, "corrupt", got.Corrupt, "over_32_MiB", got.Oversized)
	}
	cursor.Skipped.Corrupt += got.Corrupt
	cursor.Skipped.Oversized += got.Oversized
	cursor.Skipped.Unknown += batch.Unknown
	cursor.Path, cursor.Parser = f.path, state
	r.update.Cursor, r.bytes, r.done = &cursor, got.Bytes, !got.More
	// Until all is read, the stamp says so: Flaws and a restart go by the file.
	r.update.File = &store.File{Path: f.path, Stream: f.stream, Stamp: sessionStamp(got.Version, got.Unfinished || got.More)}
	return r, nil
}
