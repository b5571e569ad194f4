package store

// A text is what the search index leads to: a chunk, or a title. A new one waits
// for a batch, and until then every search reads it.

const (
	titleSeq = 0
	// textCost is what a text adds to the backlog besides its bytes.
	textCost = 4 << 10
)

func (t *tx) addText(key int64, last, size int) {
	t.queued += int64(size + textCost)
	t.exec(`INSERT INTO texts (session, last_seq, backlog) VALUES (?, ?, ?)`, key, last, size+textCost)
}

// dropTexts drops those of a session whose last message is from low to high.
func (t *tx) dropTexts(key int64, low, high int) {
	var text struct{ id, backlog int64 }
	dropped, err := collect(t, `DELETE FROM texts WHERE session = ? AND last_seq >= ? AND last_seq <= ? RETURNING id, backlog`,
		[]any{key, low, high}, &text, &text.id, &text.backlog)
	t.fail(err)
	for _, text := range dropped {
		if text.backlog == 0 {
			t.noteDropped(text.id)
		}
	}
}

func (t *tx) noteDropped(text int64) {
	t.exec(`
		INSERT INTO dropped_texts (id, last_posting) VALUES (?, (SELECT COALESCE(MAX(id), 0) FROM postings))
		ON CONFLICT (id) DO UPDATE SET last_posting = excluded.last_posting`, text)
}

// idSet returns the ids of texts that a statement of a write gives.
func (t *tx) idSet(query string, args ...any) map[int64]bool {
	ids, err := selectAll[int64](t, query, args...)
	t.fail(err)
	set := make(map[int64]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

func (t *tx) retitleText(r *row) {
	was, is := r.saved.DisplayTitle(), r.DisplayTitle()
	if was != is && was != "" {
		t.dropTexts(r.key, titleSeq, titleSeq)
	}
	if was != is && is != "" {
		t.addText(r.key, titleSeq, len(is))
	}
}
