package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

var (
	errStore      = errors.New("the database failed")
	errLater      = errors.New("it can be read only when the store takes writes")
	errStreamBusy = errors.New("a reading of the session has yet to be stored")
)

// reading is one file's part in a wave.
type reading struct {
	file   *file
	update store.Update
	bytes  int64
	done   bool // all that there is was read

	// Of a session:
	kept   *originals.Session
	cursor store.Cursor
	// written, unless nil, yields once an original has what was read.
	written <-chan error
	// parsed says that update brings the store up to the originals.
	parsed bool
	// superseded are the originals that may go once update is stored.
	superseded []*originals.Original
	// parts are the other sessions whose originals have got lines from it.
	parts []string

	// parse, unless nil, fills in update. It may run on any goroutine, and its failure is unparsable.
	parse      func(*reading) error
	unparsable error
	// divided are the lines of other sessions that have yet to be kept, from the original with this header.
	divided *parts
	header  *originals.Header
}

// read takes about budget bytes from f, after what is stored. streams holds the
// streams that are read and not yet stored, whose stored cursors are out of date.
func (ix *Index) read(ctx context.Context, f *file, budget int64, streams map[string]bool) (r reading, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			r, err = reading{written: r.written}, fmt.Errorf("whowaits failed on it: %v", cause)
		}
	}()
	r = reading{file: f, done: true}
	switch {
	case f.log == nil:
		err = ix.readOriginals(ctx, &r, budget, streams)
	case f.database != nil:
		err = ix.readRows(ctx, &r, budget, streams)
	case f.isTitle:
		err = ix.readTitle(&r)
	case f.log.Identify == nil:
		err = ix.readNames(ctx, &r, budget)
	default:
		err = ix.readFile(ctx, &r, budget, streams)
	}
	return r, err
}

// enter finds how far r's session has been read, and what is kept of it.
func (ix *Index) enter(ctx context.Context, r *reading, streams map[string]bool) (err error) {
	id := r.file.stream
	if streams[id] {
		return errStreamBusy
	}
	streams[id] = true
	if r.kept, err = ix.originals.Session(id); err != nil {
		return err
	}
	if !ix.away && ix.isNew(r.kept) {
		r.cursor = store.Cursor{Stream: id}
		return nil
	}
	if !ix.away {
		return ix.ask(ctx, func() (err error) { r.cursor, err = ix.store.Cursor(ctx, id); return err })
	}
	r.cursor.Deleted = ix.store.WasDeleted(id) || slices.ContainsFunc(r.kept.Originals, func(o *originals.Original) bool { return ix.store.Excludes(o.Directory) })
	return nil
}

// ask is await for a reading, whose failure is then none of the file's.
func (ix *Index) ask(ctx context.Context, call func() error) error {
	if err := ix.await(ctx, call); err != nil && !errors.Is(err, session.ErrNotFound) {
		return errors.Join(errStore, err)
	}
	return nil
}

// readFile copies what is new in a transcript to its original, and parses it from there.
func (ix *Index) readFile(ctx context.Context, r *reading, budget int64, streams map[string]bool) error {
	f := r.file
	src, err := ix.open(f)
	if err != nil {
		return err
	}
	src.stamp = f.withSidecars(src.stamp)
	defer func() {
		if ix.parked != src {
			src.close()
		}
	}()
	defer func() {
		if r.done {
			r.update.File = &store.File{Path: f.path, Stream: f.stream, Stamp: src.stamp}
		}
	}()
	if src.position == 0 {
		stream, err := ix.identify(ctx, f, src)
		if stream == "" { // too little is written yet, or it is no transcript
			return err
		}
		ix.tree.assign(f, stream)
	}
	if err := ix.enter(ctx, r, streams); err != nil || f.keptOut(&r.cursor) {
		return err
	}
	// After a failure, what came before it is still taken.
	a, failure := ix.addFrom(f, src, r.kept, budget)
	if a.to == nil && len(a.content) > 0 {
		retention := ix.store.Retention()
		start := f.preview(a.content, retention.Period > 0)
		if start.Details.Directory == "" && len(start.Messages) == 0 && !a.more && r.cursor.Path == "" && len(retention.Excluded) > 0 {
			return failure // it has yet to say where it runs
		}
		a.to, err = ix.begin(ctx, r, start, !a.more)
		if a.to == nil {
			return err
		}
	}
	if len(r.kept.Originals) == 0 {
		return failure
	}
	r.update.Found, r.bytes = true, int64(len(a.content))
	if err := ix.takeIn(ctx, r, &a, budget); err != nil {
		r.update = store.Update{}
		return err
	}
	r.done = r.done && !a.more
	if a.more && src.compressed() {
		ix.unpark()
		ix.parked = src
	}
	return failure
}

// identify returns the session that f holds, or "" if it cannot tell yet.
func (ix *Index) identify(ctx context.Context, f *file, src *source) (string, error) {
	first, ok, err := src.firstLine()
	switch {
	case f.isDocument():
		first, err = loadDocument(src)
	case f.log.Rewritten != nil && src.stamp.Size > 0:
		first = src.start()
	case !ok:
		return "", err
	}
	if err != nil {
		return "", err
	}
	id := session.Excerpt(cmp.Or(f.log.Identify(f.path, first), f.stream), session.TitleLength)
	if id == "" { // an agent that appends by path makes a deleted file again, without its start
		if ix.away {
			return "", errLater
		}
		if err := ix.ask(ctx, func() (err error) { id, err = ix.store.SessionReadFrom(ctx, f.path); return err }); err != nil {
			return "", err
		}
	}
	if id == "" {
		return "", errors.New("neither its name nor its first line gives a session id")
	}
	return id, nil
}

// open returns f at its start or, if it is the parked file, where it was left.
func (ix *Index) open(f *file) (*source, error) {
	if src := ix.parked; src != nil && src.file.Name() == f.path {
		ix.parked = nil
		if src.stamp == f.stamp {
			return src, nil
		}
		src.close()
	}
	return openSource(f.path)
}

func (ix *Index) unpark() {
	if ix.parked != nil {
		ix.parked.close()
		ix.parked = nil
	}
}
