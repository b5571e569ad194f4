package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"whowaits/internal/history/store"
	"whowaits/internal/sys"
)

// A wave stops at either of these, which keeps it under a tenth of a second.
const (
	waveBytes = 4 << 20
	waveFiles = 128
	// maxWriters is how many originals are written at once.
	maxWriters = 32
	// A backlog is long from either of these, which take about a second.
	longBytes = 32 << 20
	longFiles = 1000
)

// wave is the readings that are stored in one transaction.
type wave struct {
	readings []reading
	updates  []store.Update
	stored   chan error // yields once the transaction has ended
}

// gather reads the files that are next in line, and returns when their originals are on the disk.
// Urgent files get a wave to themselves, and only the first of a round: a later one could meet
// a file that is still being stored. After a failure, what came before it is still returned.
func (ix *Index) gather(ctx context.Context, streams map[string]bool, first bool) (readings []reading, failure error) {
	long := ix.tree.owed > waveBytes
	ix.arena.reset(long)
	ix.hadBacklog = ix.hadBacklog || long
	readings, failure = ix.readNext(ctx, streams, first)
	if ix.originalsOnly { // a file may have grown since the glimpse, and now counts as read
		ix.glimpseAll(ctx)
	}
	ix.tree.closeDatabases()
	ix.readAhead()
	ix.parseAll(ctx, readings)
	for i := range readings {
		if err := ix.complete(&readings[i]); err != nil {
			var refused error
			readings[i], refused = ix.judge(readings[i].file, reading{}, err)
			failure = errors.Join(failure, refused)
		}
	}
	return slices.DeleteFunc(readings, func(r reading) bool { return r.file == nil }), failure
}

// readNext is the part of gather that takes files from the queue.
func (ix *Index) readNext(ctx context.Context, streams map[string]bool, first bool) (readings []reading, failure error) {
	queue := &ix.tree.queue
	var busy []*file // long files, whose last part has yet to be stored
	for budget, looked := int64(waveBytes), 0; budget > 0 && looked < waveFiles && failure == nil; looked++ {
		isUrgent := queue.waiting[urgent] > 0
		if isUrgent && !first || !isUrgent && len(readings) > 0 && len(ix.inRound) > 0 && first {
			break
		}
		f := queue.pop()
		if f == nil {
			break
		}
		if isUrgent {
			ix.inRound = append(ix.inRound, f)
		}
		share := budget
		if !isUrgent && queue.len() > 0 { // one file is parsed on one core
			share = min(budget, leastCopy)
		}
		r, err := ix.read(ctx, f, share, streams)
		if errors.Is(err, errStreamBusy) && !isUrgent && ix.parked == nil {
			busy = append(busy, f)
			continue
		}
		if errors.Is(err, errStreamBusy) {
			queue.putBack(f)
			break
		}
		if errors.Is(err, errOwnerFirst) {
			queue.putBack(f)
			continue
		}
		if err != nil {
			err = errors.Join(err, ix.complete(&r))
			r, failure = ix.judge(f, r, err)
		}
		if r.file != nil {
			readings, budget = append(readings, r), budget-r.bytes
		}
	}
	for _, f := range slices.Backward(busy) {
		queue.putBack(f)
	}
	return readings, failure
}

// parseAll parses what readings have left unparsed, and prepares their updates, on every core.
func (ix *Index) parseAll(ctx context.Context, readings []reading) {
	if len(readings) == 0 {
		return
	}
	all := make([]*reading, len(readings))
	for i := range readings {
		all[i] = &readings[i]
	}
	slices.SortFunc(all, func(a, b *reading) int { return cmp.Compare(b.bytes, a.bytes) }) // so that the cores end together
	next := make(chan *reading, len(all))
	for _, r := range all {
		next <- r
	}
	close(next)
	var workers sync.WaitGroup
	run := ix.runnerFor(readings[0].file)
	for range min(sys.GentleThreads(), len(all)) {
		workers.Go(func() {
			run(func() {
				for r := range next {
					r.parseRest()
					ix.store.Prepare(&r.update)
				}
			})
		})
	}
	_ = ix.await(ctx, func() error { workers.Wait(); return nil })
}

// runnerFor returns what runs the heavy work on a file: at low priority, if it is part of a long backlog.
func (ix *Index) runnerFor(f *file) func(work func()) {
	if f.lastLane == urgent || ix.tree.owed < longBytes && ix.tree.queue.len() < longFiles {
		return func(work func()) { work() }
	}
	return sys.Gently
}

// parseRest does what the read has left for any goroutine, unless that is done.
func (r *reading) parseRest() {
	defer func() {
		if cause := recover(); cause != nil {
			r.unparsable = fmt.Errorf("whowaits failed on it: %v", cause)
		}
	}()
	if parse := r.parse; parse != nil {
		r.parse = nil
		r.unparsable = parse(r)
	}
}

// complete does all that is left of a read. If it succeeds, the originals hold what r would store.
func (ix *Index) complete(r *reading) error {
	r.parseRest()
	err := errors.Join(r.unparsable, r.awaitWrite())
	if err == nil && r.divided != nil {
		r.parts, err = ix.keepParts(r.divided, r.header)
	}
	if err != nil {
		r.update, r.parsed = store.Update{}, false
	}
	r.divided, r.unparsable = nil, nil
	return err
}

// beginCommit stores readings in the background. Until endCommit, they must be left alone.
func (ix *Index) beginCommit(ctx context.Context, readings []reading) *wave {
	w := &wave{readings: readings, updates: make([]store.Update, len(readings))}
	connected := ix.listener.Connected()
	for i, r := range readings {
		u := &w.updates[i]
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
	if len(readings) > 0 && !ix.originalsOnly {
		ix.place(ctx, w.updates)
		w.stored = make(chan error, 1)
		go func() { _, err := ix.store.Ingest(ctx, w.updates); w.stored <- err }()
	}
	return w
}

// endCommit waits for a wave's transaction, and queues again what that has not stored.
func (ix *Index) endCommit(ctx context.Context, w *wave) (err error) {
	if w.stored != nil {
		err = ix.await(ctx, func() error { return <-w.stored })
	}
	var partsRead []*reading
	for i := range w.readings {
		r := &w.readings[i]
		if err != nil || w.updates[i].Overtaken {
			ix.abandon(r)
			continue
		}
		ix.finish(r)
		if len(r.parts) > 0 {
			partsRead = append(partsRead, r)
		}
	}
	for _, r := range partsRead { // last, since this wave may have read a part before it grew
		for _, id := range r.parts {
			ix.tree.fallBehind(id, r.file.modified, urgent)
		}
	}
	return err
}

// abandon queues again a reading that was not stored.
func (ix *Index) abandon(r *reading) {
	ix.tree.queue.putBack(r.file)
	ix.noteAhead(r)
}
