package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/store"
)

// isDocument reports whether f is one JSON object that its agent rewrites.
func (f *file) isDocument() bool { return strings.HasSuffix(strings.ToLower(f.path), ".json") }

// readDocument is read for a document, which gives its whole session anew. One
// that is caught half-written changes nothing.
func (ix *Index) readDocument(ctx context.Context, f *file, streams map[string]bool) (reading, error) {
	document, stamp, err := loadDocument(f.path)
	if err != nil {
		return reading{}, err
	}
	id := session.Excerpt(f.log.Identify(f.path, document), session.TitleLength)
	if id == "" {
		return reading{}, errors.New("it gives no session id")
	}
	if ix.tree.assign(f, id); streams[id] {
		return reading{}, errStreamBusy
	}
	streams[id] = true
	cursor, err := ix.store.Cursor(ctx, id)
	if err != nil {
		return reading{}, errors.Join(errStore, err)
	}
	rival, err := ix.rival(ctx, f, &cursor)
	if err != nil {
		return reading{}, err
	}

	r := reading{file: f, done: true, bytes: stamp.Size}
	r.update.File = &store.File{Path: f.path, Stream: id, Stamp: stamp}
	batch := session.Batch{Details: session.Details{Client: f.log.client.Name}}
	f.log.NewParser(f.path, id).Parse(document, &batch)
	if rival == 0 || len(batch.Messages) > rival {
		r.update.SessionID, r.update.Batch, r.update.Restart = id, batch, true
		r.update.Cursor = &store.Cursor{Stream: id, Path: f.path, Revision: cursor.Revision, Skipped: store.Skipped{Unknown: batch.Unknown}}
	}
	return r, nil
}

func loadDocument(path string) (string, store.Stamp, error) {
	src, err := openSource(path)
	if err != nil {
		return "", store.Stamp{}, err
	}
	defer src.close()
	if src.stamp.Size > maxLine {
		return "", src.stamp, fmt.Errorf("it is longer than %d MiB", maxLine>>20)
	}
	content, err := io.ReadAll(src.lines)
	document := strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF"))
	if err == nil && !agent.ValidObject(document) {
		err = errors.New("it is not a complete JSON object")
	}
	return document, src.stamp, err
}
