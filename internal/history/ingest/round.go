package ingest

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"syscall"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// A round stops at either of these, which keeps it near a tenth of a second.
const (
	roundBytes = 4 << 20
	roundFiles = 128
	// maxWriters is how many originals are written at once.
	maxWriters = 32
)

// round reads from the files that are next in line, and commits it all.
func (ix *Index) round(ctx context.Context) error {
	ix.takeRequests()
	if ix.unsurveyed && !ix.away {
		if err := ix.survey(ctx); err != nil {
			return err
		}
	}
	ix.tree.thaw()
	err := ix.checkRoom()
	ix.inRound = nil
	if ix.originalsOnly {
		ix.glimpseAll(ctx)
	} else if time.Since(ix.glimpsed) > glimpseFor {
		clear(ix.glimpses)
	}
	if err != nil {
		return err
	}
	ix.arena.reset(ix.tree.owed > roundBytes)
	var readings []reading
	var failure error
	streams := map[string]bool{}
	for budget, looked := int64(roundBytes), 0; budget > 0 && looked < roundFiles && failure == nil; looked++ {
		f := ix.tree.queue.pop()
		if f == nil {
			break
		}
		if f.lastLane == urgent {
			ix.inRound = append(ix.inRound, f)
		}
		r, err := ix.read(ctx, f, budget, streams)
		if errors.Is(err, errStreamBusy) {
			ix.tree.queue.putBack(f)
			break
		}
		if errors.Is(err, errOwnerFirst) {
			ix.tree.queue.putBack(f)
			continue
		}
		if err != nil {
			err = errors.Join(err, r.awaitWrite())
			r, failure = ix.judge(f, r, err)
		}
		if r.file != nil {
			readings, budget = append(readings, r), budget-r.bytes
		}
	}
	if ix.originalsOnly { // a file may have grown since the glimpse, and now counts as read
		ix.glimpseAll(ctx)
	}
	ix.tree.closeDatabases()
	for i := range readings {
		if err := readings[i].awaitWrite(); err != nil {
			var refused error
			readings[i], refused = ix.judge(readings[i].file, reading{}, err)
			failure = errors.Join(failure, refused)
		}
	}
	if err := ix.commit(ctx, slices.DeleteFunc(readings, func(r reading) bool { return r.file == nil })); err != nil {
		return err
	}
	ix.takeRequests()
	if failure != nil {
		return failure
	}
	return errors.Join(ix.sweep(ctx), ix.forgetDeleted(ctx))
}

// judge decides what a failed read means. The file's own fault is recorded, so
// that it is not tried again until it changes; ours is returned.
func (ix *Index) judge(f *file, r reading, err error) (reading, error) {
	var ofOriginal *fs.PathError
	ours := errors.As(err, &ofOriginal) && sys.Within(ofOriginal.Path, string(ix.originals))
	switch {
	case errors.Is(err, errLater):
		ix.tree.queue.push(f, later)
		return reading{}, nil
	case errors.Is(err, errNotNow):
		return reading{}, nil
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		ix.tree.queue.putBack(f)
		return reading{}, errors.Join(errNoRoom, err)
	case errors.Is(err, errStore), errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		ix.tree.queue.putBack(f)
		return reading{}, err
	case f.log == nil:
		slog.Error("cannot read a session from its originals", "session", f.stream, "error", err)
		ix.tree.caughtUp(f.stream)
		return reading{}, nil
	case errors.Is(err, fs.ErrNotExist) && !ours:
		ix.tree.remove(f)
		return reading{}, nil
	}
	slog.Warn("cannot read a transcript", "path", f.path, "error", err)
	if ours { // the store must not get ahead of the originals
		r = reading{}
	}
	r.file, r.done = f, true
	r.update.File = &store.File{Path: f.path, Stream: f.stream, Stamp: f.stamp, Problem: err.Error()}
	return r, nil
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
		if u.Mode != store.Refuse { // that is judged as it was a moment ago
			u.Whole, u.Connected = r.done, connected[u.SessionID]
		}
		if r.file.log != nil {
			u.Modified = r.file.modified
		}
		if u.Kept != nil && r.parsed {
			u.Kept.Stamp = r.kept.Stamp(r.superseded...)
		}
	}
	var err error
	if !ix.originalsOnly {
		ix.place(ctx, updates)
		err = ix.await(ctx, func() error { _, err := ix.store.Ingest(ctx, updates); return err })
	}
	for i := range readings {
		r := &readings[i]
		if err == nil && !updates[i].Overtaken {
			ix.finish(r)
			continue
		}
		ix.tree.queue.putBack(r.file)
		ix.noteAhead(r)
	}
	return err
}

// place adds their places to the updates that begin a session. One that a slow disk withholds is stored later.
func (ix *Index) place(ctx context.Context, updates []store.Update) {
	if ix.projects == nil {
		return
	}
	waits := map[int]func(context.Context) session.Place{}
	for i := range updates {
		u := &updates[i]
		if dir := u.Batch.Details.Directory; dir != "" && u.First && !ix.store.Excludes(dir) {
			waits[i] = ix.projects.Soon(dir, u.Batch.First)
		}
	}
	for i, wait := range waits {
		updates[i].Place = wait(ctx)
	}
}

// finish follows a reading that is stored, as far as there is room.
func (ix *Index) finish(r *reading) {
	f := r.file
	for _, o := range r.superseded {
		if err := r.kept.Drop(o); err != nil {
			slog.Warn("cannot remove an original that a later one repeats", "error", err)
		}
	}
	if r.parsed {
		ix.tree.caughtUp(f.stream)
	} else {
		ix.noteAhead(r)
	}
	for _, id := range r.parts {
		ix.tree.fallBehind(id, f.modified, urgent)
	}
	if f.log != nil && r.bytes > 0 {
		f.log.client.lastRead.Store(int64(session.Now()))
	}
	f.rewind = false
	switch {
	case !r.done:
		ix.tree.queue.putBack(f)
	case f.log != nil:
		ix.tree.finish(f, r.update.File.Stamp)
	}
}

// noteAhead sees to it that what r has added to originals is stored, even if its transcript is deleted first.
func (ix *Index) noteAhead(r *reading) {
	if r.file.log != nil && r.update.Found {
		ix.tree.fallBehind(r.file.stream, r.file.modified, later)
	}
}

// forgetDeleted waits until no file is left unread, since one of those may be
// where a deleted transcript was moved to.
func (ix *Index) forgetDeleted(ctx context.Context) error {
	if ix.tree.queue.len() > 0 || len(ix.tree.deleted) == 0 || ix.originalsOnly {
		return nil
	}
	paths, orphans := ix.tree.losses()
	err := ix.await(ctx, func() error { return ix.store.ForgetFiles(ctx, paths, orphans) })
	if err == nil {
		clear(ix.tree.deleted)
	}
	return err
}
