package store

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"whowaits/internal/history/search"
)

const (
	// WordBatch is the backlog that IndexWords takes at once.
	WordBatch = 8 << 20
	// A document of the index is one kind of text in a chunk, or a title.
	documentsPerText = int64(search.Title)
)

// WordBacklog returns, from memory, no less than what we have left for IndexWords, in bytes.
func (s *Store) WordBacklog() int64 { return s.backlog.Load() }

// wordBatch is what some texts add to the index.
type wordBatch struct {
	texts      []int64
	postings   []search.Postings // by bucket
	size, left int64             // the backlog that it takes, and that it leaves
}

// IndexWords indexes one batch of the texts that wait. It must not run twice at once.
func (s *Store) IndexWords(ctx context.Context) error {
	s.indexing.Lock()
	defer s.indexing.Unlock()
	before := s.backlog.Load()
	words := cmp.Or(s.words, &search.Batch{})
	s.words = nil
	batch, err := get(ctx, s, "index words", func(t *tx) (wordBatch, error) { return t.nextWords(words) })
	if err == nil && len(batch.texts) > 0 {
		err = failedTo("index words", s.writeIfRoom(ctx, func(t *tx) error { return t.writeWords(&batch) }))
	}
	if err != nil {
		return err
	}
	s.backlog.Add(batch.left - before)
	if batch.size >= WordBatch {
		s.words = words
	}
	return nil
}

func (t *tx) nextWords(words *search.Batch) (batch wordBatch, err error) {
	var text struct{ id, key, last, size int64 }
	waiting, err := collect(t, `SELECT id, session, last_seq, backlog FROM texts WHERE backlog > 0 ORDER BY id`, nil,
		&text, &text.id, &text.key, &text.last, &text.size)
	if err != nil {
		return batch, err
	}
	for _, text := range waiting {
		if batch.size >= WordBatch {
			batch.left += text.size
			continue
		}
		batch.texts, batch.size = append(batch.texts, text.id), batch.size+text.size
		if err := t.gather(words, text.id*documentsPerText, text.key, text.last); errors.Is(err, errDamaged) {
			slog.Warn("a part of a conversation cannot be searched", "error", err)
		} else if err != nil {
			return batch, err
		}
	}
	batch.postings = words.Take()
	return batch, nil
}

// gather adds a text to words, as the documents from first on.
func (t *tx) gather(words *search.Batch, first, key, last int64) error {
	if last == titleSeq {
		var title string
		_, err := t.one(`SELECT `+displayTitle+` FROM sessions s WHERE key = ?`, []any{key}, &title)
		words.Add(first, title)
		return err
	}
	messages, err := t.chunk(`WHERE session = ? AND last_seq = ?`, key, last)
	if err == nil {
		err = t.fillQuotes(key, messages)
	}
	for kind := range search.Title {
		for i := range messages {
			if m := &messages[i].Message; search.KindOf(m.Kind) == kind {
				words.Add(first+int64(kind), search.TextOf(m))
			}
		}
	}
	return err
}

func (t *tx) writeWords(batch *wordBatch) error {
	t.addPostings(batch.postings)
	list, args := listOf(batch.texts)
	indexed := t.idSet(`UPDATE texts SET backlog = 0 WHERE id IN `+list+` RETURNING id`, args...)
	for _, text := range batch.texts {
		if !indexed[text] { // it was dropped since it was read
			t.noteDropped(text)
		}
	}
	// Enough that a bucket never has more than about a hundred rows.
	t.compact(8 + batch.size/(256<<10))
	return t.err
}
