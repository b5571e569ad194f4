package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"

	"whowaits/internal/history/search"
	"whowaits/internal/session"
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
	batch, err := get(ctx, s, "index words", func(t *tx) (wordBatch, error) { return t.nextWords(words, &s.freshWords) })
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

// waitingText is a text that is not in the index yet.
type waitingText struct {
	id    int64
	chunk chunkID
	title string
}

// nextTexts returns the texts of the next batch, and notes them in it.
func (t *tx) nextTexts(batch *wordBatch) ([]waitingText, error) {
	var id, size, last int64
	err := t.each(`SELECT id, backlog FROM texts WHERE backlog > 0 ORDER BY id`, nil, []any{&id, &size}, func() error {
		if batch.size >= WordBatch {
			batch.left += size
		} else {
			batch.texts, batch.size, last = append(batch.texts, id), batch.size+size, id
		}
		return nil
	})
	if err != nil || len(batch.texts) == 0 {
		return nil, err
	}
	var text waitingText
	var texts []waitingText
	var sum []byte
	var title sql.NullString
	err = t.each(`
		SELECT x.id, x.session, x.last_seq,
			(SELECT substr(c.data, length(c.data) - 3) FROM chunks c WHERE c.session = x.session AND c.last_seq = x.last_seq),
			(SELECT `+displayTitle+` FROM sessions s WHERE s.key = x.session AND x.last_seq = 0)
		FROM texts x WHERE x.backlog > 0 AND x.id >= ? AND x.id <= ? ORDER BY x.id`, []any{batch.texts[0], last},
		[]any{&text.id, &text.chunk.key, &text.chunk.last, &sum, &title}, func() error {
			text.chunk.sum, text.title = string(sum), title.String
			texts = append(texts, text)
			return nil
		})
	return texts, err
}

func (t *tx) nextWords(words *search.Batch, fresh *freshWords) (batch wordBatch, err error) {
	texts, err := t.nextTexts(&batch)
	if err != nil || len(texts) == 0 {
		return batch, err
	}
	var g search.Gatherer
	for _, text := range texts {
		first := text.id * documentsPerText
		if text.chunk.last == titleSeq {
			words.Add(first, g.Text(text.title))
			continue
		}
		documents := fresh.take(text.chunk)
		if documents == nil {
			documents, err = t.readWords(&g, text.chunk)
			if err != nil {
				return batch, err
			}
		}
		for kind := range documents {
			words.Add(first+int64(kind), documents[kind])
		}
	}
	batch.postings = words.Take()
	return batch, nil
}

// readWords returns the words of a stored chunk. A damaged one has none.
func (t *tx) readWords(g *search.Gatherer, c chunkID) (*search.Documents, error) {
	stored, err := t.chunk(`WHERE session = ? AND last_seq = ?`, c.key, c.last)
	if errors.Is(err, errDamaged) {
		slog.Warn("a part of a conversation cannot be searched", "error", err)
	} else if err != nil {
		return nil, err
	}
	if err := t.fillQuotes(c.key, stored); err != nil {
		return nil, err
	}
	messages := make([]session.Message, len(stored))
	for i := range stored {
		messages[i] = stored[i].Message
	}
	return new(g.Messages(messages)), nil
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
