package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/fxamacker/cbor/v2"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/store"
)

var (
	errStore      = errors.New("the database failed")
	errStreamBusy = errors.New("this round has read another file of the session")
)

// read takes about budget bytes from f, after what is stored. streams holds the
// streams that this round has read, whose stored cursors are out of date.
func (ix *Index) read(ctx context.Context, f *file, budget int64, streams map[string]bool) (reading, error) {
	switch {
	case f.database != nil:
		return ix.readRows(ctx, f, budget, streams)
	case f.isDocument():
		return ix.readDocument(ctx, f, streams)
	default:
		return ix.readLines(ctx, f, budget, streams)
	}
}

func (ix *Index) readLines(ctx context.Context, f *file, budget int64, streams map[string]bool) (reading, error) {
	src, err := ix.open(f)
	if err != nil {
		return reading{}, err
	}
	defer func() {
		if ix.parked != src {
			src.close()
		}
	}()
	r := reading{file: f, done: true}
	finished := &store.File{Path: f.path, Stream: f.stream, Stamp: src.stamp}
	if src.position == 0 {
		stream, err := f.identify(src)
		if stream == "" { // too little is written yet, or it is no transcript
			r.update.File = finished
			return r, err
		}
		ix.tree.assign(f, stream)
		finished.Stream = stream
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
		return f.passOver(src.stamp), nil
	}
	if f.rewind {
		cursor = store.Cursor{Stream: f.stream, Revision: cursor.Revision}
	}
	if f.log.Identify != nil {
		r.update.SessionID = f.stream
	}

	parser := f.log.NewParser(f.path, r.update.SessionID)
	resumed, err := src.resume(&cursor, src.stamp.Size != f.stored.Size)
	if err != nil {
		return reading{}, err
	}
	rival := 0
	// A document leaves a cursor with no parser, from which no file can go on.
	if !resumed || cursor.Path != "" && cbor.Unmarshal(cursor.Parser, parser) != nil {
		if rival, err = ix.rival(ctx, f, &cursor); err != nil {
			return reading{}, err
		}
		if rival > 0 && !src.reaches(cursor.Position) {
			// A shorter twin, such as a copy still being made, replaces nothing.
			r.update.File = finished
			return r, nil
		}
		if err := src.rewind(); err != nil {
			return reading{}, err
		}
		cursor, r.update.Restart = store.Cursor{Stream: f.stream, Revision: cursor.Revision}, true
		parser = f.log.NewParser(f.path, r.update.SessionID)
	}

	start, before := cursor.Position, cursor.Skipped
	r.update.Batch.Details.Client = f.log.client.Name
	readErr := parse(src, &cursor, parser, &r.update.Batch, start+budget)
	if rival > 0 && readErr != nil && len(r.update.Batch.Messages) == 0 {
		// Nor does one with no conversation, such as Gemini CLI leaves on a resume.
		return f.passOver(src.stamp), nil
	}
	if cursor.Skipped.Corrupt+cursor.Skipped.Oversized > before.Corrupt+before.Oversized {
		slog.Warn("skipped lines of a transcript", "path", f.path,
			"corrupt", cursor.Skipped.Corrupt, "over_32_MiB", cursor.Skipped.Oversized)
	}
	cursor.Path, cursor.Edges = f.path, src.edges(cursor.Position)
	if cursor.Parser, err = cbor.Marshal(parser); err != nil {
		return reading{}, err
	}
	r.update.Cursor, r.bytes, r.done = &cursor, cursor.Position-start, readErr != nil
	if errors.Is(readErr, io.EOF) {
		r.update.File = finished
		return r, nil
	}
	if readErr == nil && src.compressed() {
		ix.unpark()
		ix.parked = src
	}
	return r, readErr
}

// rival returns how many messages of f's session were read from another file, here
// or on another machine.
func (ix *Index) rival(ctx context.Context, f *file, cursor *store.Cursor) (int, error) {
	if cursor.Path == "" || cursor.Path == f.path {
		return 0, nil
	}
	record, err := ix.store.Record(ctx, cursor.Stream)
	if err != nil && !errors.Is(err, session.ErrNotFound) {
		return 0, errors.Join(errStore, err)
	}
	if record.Provisional {
		return 0, nil
	}
	return record.Messages, nil
}

// passOver returns a reading that takes nothing from f, and counts it as read.
func (f *file) passOver(stamp store.Stamp) reading {
	return reading{file: f, done: true, update: store.Update{File: &store.File{Path: f.path, Stream: f.stream, Stamp: stamp}}}
}

// identify returns the stream that f holds, or "" if it cannot tell yet.
func (f *file) identify(src *source) (string, error) {
	first, err := src.firstLine()
	if first == "" {
		return "", err
	}
	if f.log.Identify == nil {
		return session.Clean(f.path), nil
	}
	id := session.Excerpt(cmp.Or(f.log.Identify(f.path, first), f.stream), session.TitleLength)
	if id == "" {
		return "", errors.New("neither its name nor its first line gives a session id")
	}
	return id, nil
}

// parse reads lines until cursor passes limit, which gives nil, or the source
// has no complete line left, which gives io.EOF.
func parse(src *source, cursor *store.Cursor, parser agent.Parser, b *session.Batch, limit int64) error {
	defer func() { cursor.Skipped.Unknown += b.Unknown }()
	for cursor.Position < limit {
		line, kind, err := src.next(cursor)
		if err != nil {
			return err
		}
		switch kind {
		case lineRecord:
			parser.Parse(line, b)
		case lineCorrupt:
			cursor.Skipped.Corrupt++
		case lineOversized:
			cursor.Skipped.Oversized++
			b.Add(session.Message{
				Kind: session.Notice, Text: fmt.Sprintf("A record of over %d MiB was left out here", maxLine>>20),
			})
		}
	}
	return nil
}

// open returns f at its start or, if it is the parked file, where it was left.
func (ix *Index) open(f *file) (*source, error) {
	if src := ix.parked; src != nil && src.file.Name() == f.path {
		if ix.parked = nil; src.stamp == f.stamp {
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
