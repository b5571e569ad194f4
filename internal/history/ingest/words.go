package ingest

import (
	"context"

	"whowaits/internal/store"
)

// restingBacklog is how much text may stay out of the search index. Each search reads
// it all, which is cheaper than indexing a running session again at every line.
const restingBacklog = 128 << 10

// indexWords waits for a full batch while there is more to read.
func (ix *Index) indexWords(ctx context.Context) error {
	limit := int64(restingBacklog)
	if ix.tree.hasWork() {
		limit = store.WordBatch
	}
	for ix.tree.queue.lowest < urgent && ix.store.WordBacklog() >= limit {
		if err := ix.store.IndexWords(ctx); err != nil {
			return err
		}
	}
	return nil
}
