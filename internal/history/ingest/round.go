package ingest

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"syscall"

	"whowaits/internal/store"
)

// A round stops at either of these, which keeps it near a tenth of a second.
const (
	roundBytes = 4 << 20
	roundFiles = 128
)

// reading is one file's part in a round.
type reading struct {
	file   *file
	update store.Update
	bytes  int64
	done   bool // the file was read to its end
}

// round reads from the files that are next in line, and commits it all.
func (ix *Index) round(ctx context.Context) error {
	ix.takeReadmitted()
	var readings []reading
	var failure error
	streams := map[string]bool{}
	for budget, looked := int64(roundBytes), 0; budget > 0 && looked < roundFiles && failure == nil; looked++ {
		f := ix.tree.queue.pop()
		if f == nil {
			break
		}
		r, err := ix.read(ctx, f, budget, streams)
		if errors.Is(err, errStreamBusy) {
			ix.tree.queue.putBack(f)
			break
		}
		if r, failure = ix.judge(f, r, err); r.file != nil {
			readings, budget = append(readings, r), budget-r.bytes
		}
	}
	ix.tree.closeDatabases()
	if err := ix.commit(ctx, readings); err != nil {
		return err
	}
	ix.takeReadmitted()
	if failure != nil {
		return failure
	}
	return ix.forgetDeleted(ctx)
}

// judge decides what a failed read means. The file's own fault is recorded, so
// that it is not tried again until it changes; ours is returned.
func (ix *Index) judge(f *file, r reading, err error) (reading, error) {
	switch {
	case err == nil:
		return r, nil
	case errors.Is(err, fs.ErrNotExist):
		ix.tree.remove(f)
		return reading{}, nil
	case errors.Is(err, errStore), errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		ix.tree.queue.putBack(f)
		return reading{}, err
	default:
		slog.Warn("cannot read a transcript", "path", f.path, "error", err)
		r.file, r.done = f, true
		r.update.File = &store.File{Path: f.path, Stream: f.stream, Stamp: f.stamp, Problem: err.Error()}
		return r, nil
	}
}

func (ix *Index) commit(ctx context.Context, readings []reading) error {
	if len(readings) == 0 {
		return nil
	}
	updates := make([]store.Update, len(readings))
	connected := ix.listener.Connected()
	for i, r := range readings {
		u := &updates[i]
		*u = r.update
		u.Modified, u.Whole, u.Connected = r.file.modified, r.done, connected[u.SessionID]
		if u.Cursor != nil && u.Cursor.Elsewhere && r.bytes == 0 && len(u.Batch.Messages) == 0 {
			u.Cursor = nil // it stays with the machine that got this far
		}
	}
	_, err := ix.store.Ingest(ctx, updates)
	for i, r := range readings {
		stored := err == nil && !updates[i].Overtaken
		if stored && r.bytes > 0 {
			r.file.log.client.noteRead()
		}
		r.file.rewind = r.file.rewind && !stored
		if stored && r.done {
			ix.tree.finish(r.file, r.update.File.Stamp)
		} else {
			ix.tree.queue.putBack(r.file)
		}
	}
	return err
}

// forgetDeleted waits until no file is left unread, since one of those may be
// where a deleted transcript was moved to.
func (ix *Index) forgetDeleted(ctx context.Context) error {
	if ix.tree.queue.len() > 0 || len(ix.tree.deleted) == 0 {
		return nil
	}
	paths, orphans := ix.tree.losses()
	err := ix.store.ForgetFiles(ctx, paths, orphans)
	if err == nil {
		clear(ix.tree.deleted)
	}
	return err
}
