package store

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/tidwall/gjson"

	"whowaits/internal/history/originals"
	"whowaits/internal/session"
)

// lostQuote stands for a text that its original no longer has.
const lostQuote = "[This output is lost: its original is missing or damaged]"

// Originals returns the folder whose originals the store's messages may quote, if there is one.
func (s *Store) Originals() originals.Folder { return s.database.originals }

// quotes reads the texts that one connection's messages leave to originals. Tool output
// is most of a conversation, and would otherwise lie in the data folder twice.
type quotes struct {
	from originals.Folder // empty if every text must be stored

	// The original that was read last:
	sessionID string
	reader    *originals.Reader
	buffer    []byte
}

// stands reports whether m's quote is stored in the place of its text.
func (q *quotes) stands(m *session.Message) bool { return m.Quote != nil && q.from != "" }

// shortened returns m with its text or its quote, but not both.
func (q *quotes) shortened(m *session.Message) *session.Message {
	if m.Quote == nil {
		return m
	}
	short := *m
	if q.stands(m) {
		short.Text = ""
	} else {
		short.Quote = nil
	}
	return &short
}

// fill gives m the text that it quotes, if any.
func (q *quotes) fill(sessionID string, m *session.Message) error {
	if m.Quote == nil {
		return nil
	}
	m.Text = lostQuote
	raw, err := q.raw(sessionID, m.Quote)
	if text := string(raw); raw != nil && session.QuoteSum(text) == m.Quote.Sum {
		m.Text = gjson.Parse(text).Str
	}
	return err
}

// raw returns the bytes that a quote points to, unchecked, or nil if there are none. They are good until its next call.
func (q *quotes) raw(sessionID string, quote *session.Quote) (raw []byte, err error) {
	if q.reader == nil || q.sessionID != sessionID || q.reader.Number != quote.Original {
		buffer := q.buffer
		q.close()
		q.buffer = buffer
		q.reader, err = q.from.Open(sessionID, quote.Original)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, originals.ErrNoHeader) {
			return nil, nil
		} else if err != nil {
			return nil, fmt.Errorf("read an original: %w", err)
		}
		q.sessionID = sessionID
	}
	if quote.Length < 0 || quote.Offset < 0 || int64(quote.Length) > q.reader.Length-quote.Offset {
		return nil, nil
	}
	q.buffer = slices.Grow(q.buffer[:0], quote.Length)[:quote.Length]
	if _, err := q.reader.ReadAt(q.buffer, quote.Offset); err != nil {
		return nil, fmt.Errorf("read an original: %w", err)
	}
	return q.buffer, nil
}

func (q *quotes) close() {
	if q.reader != nil {
		_ = q.reader.Close()
	}
	q.reader, q.buffer = nil, nil
}

// fillQuotes gives the messages of the session with this key their texts.
func (t *tx) fillQuotes(key int64, messages []session.Numbered) error {
	var id string
	for i := range messages {
		if messages[i].Quote == nil {
			continue
		}
		if id == "" {
			if _, err := t.one(`SELECT id FROM sessions WHERE key = ?`, []any{key}, &id); err != nil {
				return err
			}
		}
		if err := t.quotes.fill(id, &messages[i].Message); err != nil {
			return err
		}
	}
	return nil
}
