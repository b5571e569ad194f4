package store

// A text is what the search index leads to: a chunk, or a title. A new one waits
// for a batch, and until then every search reads it.

const (
	titleSeq = 0
	// textCost is what a text adds to the backlog besides its bytes.
	textCost = 4 << 10
)

func (t *tx) addText(key int64, last, size int) error {
	t.queued += int64(size + textCost)
	return t.exec(`INSERT INTO texts (session, last_seq, backlog) VALUES (?, ?, ?)`, key, last, size+textCost)
}

// dropTexts drops those of a session whose last message is from low to high.
func (t *tx) dropTexts(key int64, low, high int) error {
	var text struct{ id, backlog int64 }
	dropped, err := collect(t, `DELETE FROM texts WHERE session = ? AND last_seq >= ? AND last_seq <= ? RETURNING id, backlog`,
		[]any{key, low, high}, &text, &text.id, &text.backlog)
	for i := 0; i < len(dropped) && err == nil; i++ {
		if dropped[i].backlog == 0 {
			err = t.noteDropped(dropped[i].id)
		}
	}
	return err
}

func (t *tx) noteDropped(text int64) error {
	return t.exec(`
		INSERT INTO dropped_texts (id, last_posting) VALUES (?, (SELECT COALESCE(MAX(id), 0) FROM postings))
		ON CONFLICT (id) DO UPDATE SET last_posting = excluded.last_posting`, text)
}

func (t *tx) retitleText(r *row) error {
	was, is := r.saved.DisplayTitle(), r.DisplayTitle()
	if was == is {
		return nil
	}
	if was != "" {
		if err := t.dropTexts(r.key, titleSeq, titleSeq); err != nil {
			return err
		}
	}
	if is == "" {
		return nil
	}
	return t.addText(r.key, titleSeq, len(is))
}
