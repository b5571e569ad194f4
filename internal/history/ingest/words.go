package ingest

import (
	"context"

	"whowaits/internal/history/store"
)

// restingBacklog is how much text may stay out of the search index. Each search reads
// it all, which is cheaper than indexing a running session again at every line.
const restingBacklog = 128 << 10

// indexWords waits for a full batch while there is more to read, and indexes that beside
// the next rounds. Those wait only if they get a whole batch ahead.
func (ix *Index) indexWords(ctx context.Context) error {
	busy := ix.tree.hasWork()
	if busy && len(ix.worded) == 0 && ix.worded != nil && ix.store.WordBacklog() < 2*store.WordBatch {
		return nil
	}
	if err := ix.awaitWords(ctx); err != nil {
		return err
	}
	if busy && ix.store.WordBacklog() >= store.WordBatch {
		worded := make(chan error, 1)
		ix.worded = worded
		go func() { worded <- ix.store.IndexWords(ctx) }()
	}
	for !busy && ix.store.WordBacklog() >= restingBacklog {
		if err := ix.await(ctx, func() error { return ix.store.IndexWords(ctx) }); err != nil {
			return err
		}
	}
	return nil
}

func (ix *Index) awaitWords(ctx context.Context) error {
	worded := ix.worded
	if worded == nil {
		return nil
	}
	ix.worded = nil
	return ix.await(ctx, func() error { return <-worded })
}
