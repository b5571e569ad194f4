package ingest

import (
	"context"
	"slices"

	"whowaits/internal/history/originals"
	"whowaits/internal/sys"
)

// manyFiles is the backlog from which one list of the stored sessions is cheaper than a question about each.
const manyFiles = 100

// learnKnown keeps a list of the sessions that the store knows for as long as there is a backlog.
func (ix *Index) learnKnown(ctx context.Context) error {
	switch waiting := ix.tree.queue.waiting[backlog]; {
	case waiting == 0 || ix.originalsOnly:
		ix.known = nil
	case waiting >= manyFiles && ix.known == nil:
		var known map[string]bool
		err := ix.await(ctx, func() (err error) { known, err = ix.store.KnownStreams(ctx); return err })
		if err != nil {
			return err
		}
		ix.known, ix.hadBacklog = known, true
	}
	return nil
}

// isNew reports, once at most, that nothing was stored of a session when the backlog began.
// If something has been since, the store turns the reading down, and the next one asks.
func (ix *Index) isNew(kept *originals.Session) bool {
	if ix.known == nil || ix.known[kept.ID] {
		return false
	}
	ix.known[kept.ID] = true
	return len(kept.Originals) == 0
}

// readAhead has the disk fetch the files of the next wave while this one is parsed.
func (ix *Index) readAhead() {
	if ix.tree.owed <= waveBytes || ix.readingAhead.Load() {
		return
	}
	var paths []string
	room := int64(2 * waveBytes)
	queued := ix.tree.queue.files[backlog]
	for _, f := range slices.Backward(queued[max(len(queued)-waveFiles, 0):]) {
		if room <= 0 {
			break
		}
		if f.log != nil && f.database == nil && !f.fetched {
			paths, f.fetched = append(paths, f.path), true
		}
		room -= f.stamp.Size
	}
	ix.readingAhead.Store(true)
	go func() {
		defer ix.readingAhead.Store(false)
		for _, path := range paths {
			sys.ReadAhead(path, 2*waveBytes)
		}
	}()
}
