package ingest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"syscall"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// A round ends with one core idle while its last wave is stored, so a backlog gets long ones.
const (
	maxWaves = 24
	maxRound = 4 * closeWatch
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
	if err := ix.learnKnown(ctx); err != nil {
		return err
	}
	err = ix.readWaves(ctx)
	ix.takeRequests()
	if err != nil {
		return err
	}
	return errors.Join(ix.sweep(ctx), ix.forgetDeleted(ctx))
}

// readWaves reads each wave while the one before it is stored. When it returns, none is under way.
func (ix *Index) readWaves(ctx context.Context) error {
	began, streams, before := time.Now(), map[string]bool{}, &wave{}
	for n := 1; ; n++ {
		readings, failure := ix.gather(ctx, streams, n == 1)
		if err := ix.endCommit(ctx, before); err != nil {
			for i := range readings {
				ix.abandon(&readings[i])
			}
			return err
		}
		for i := range before.readings {
			if kept := before.readings[i].kept; kept != nil {
				delete(streams, kept.ID)
			}
		}
		if n > 1 {
			ix.inRound, ix.looked = nil, time.Now()
		}
		before = ix.beginCommit(ctx, readings)
		goOn := failure == nil && len(readings) > 0 && n < maxWaves && time.Since(began) < maxRound && ix.onlyBacklog(ctx)
		if goOn {
			failure = ix.indexWords(ctx)
		}
		if !goOn || failure != nil {
			return cmp.Or(ix.endCommit(ctx, before), failure)
		}
	}
}

// onlyBacklog reports whether there is more to read, and nothing that should come before it.
func (ix *Index) onlyBacklog(ctx context.Context) bool {
	if ix.originalsOnly || ix.parked != nil || ix.tree.queue.len() == 0 || ctx.Err() != nil {
		return false
	}
	ix.lookInRound(ctx)
	select {
	case <-ix.tick:
		ix.tree.frozen = true
		ix.lookAtRunning(ctx)
		ix.tree.frozen = false
		ix.reportUnfinished()
	default:
	}
	return ix.tree.queue.waiting[urgent] == 0 && len(ix.waiting) == 0 && len(ix.wake) == 0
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
