package ingest

import (
	"context"
	"errors"
	"io"

	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// readNames is read for a file that names many sessions. It has no original, which would
// outlast those that are deleted.
func (ix *Index) readNames(ctx context.Context, r *reading, budget int64) error {
	if ix.originalsOnly {
		return errLater
	}
	f := r.file
	src, err := openSource(f.path)
	if err != nil {
		return err
	}
	defer src.close()
	ix.tree.assign(f, session.Clean(f.path))
	var was store.Cursor
	if err := ix.ask(ctx, func() (err error) { was, err = ix.store.Cursor(ctx, f.stream); return err }); err != nil {
		return err
	}
	p, at := f.log.newParsing(f.path, ""), readPosition{was.Position, was.Checksum, was.Skipping}
	sum, n, err := originals.Sum(src, was.Position)
	if err != nil {
		return err
	}
	p.skipped = was.Skipped
	if f.rewind || n < was.Position || sum != was.Checksum {
		src.position, at, p.skipped = 0, readPosition{}, store.Skipped{}
	}
	start := at.position
	err = p.takeLines(src, &at, start+budget)
	r.bytes, r.done = at.position-start, err != nil
	r.update.Batch, r.update.Cursor = p.batch, &store.Cursor{
		Stream: f.stream, Path: f.path, Position: at.position, Checksum: at.checksum, Skipping: at.skipping, Skipped: p.skipped,
	}
	if errors.Is(err, io.EOF) {
		r.update.File = &store.File{Path: f.path, Stream: f.stream, Stamp: src.stamp}
		return nil
	}
	return err
}
