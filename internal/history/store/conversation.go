package store

import (
	"context"
	"fmt"

	"whowaits/internal/session"
)

// conversation reads one session's messages by number, a chunk at a time.
type conversation struct {
	t    *tx
	key  int64
	id   string
	ids  session.IDs
	held [2][]session.Numbered // a call and its result may lie in two chunks
}

// conversationOf returns a reader for whole, which gives what a user is shown.
func (t *tx) conversationOf(r *row) *conversation {
	return &conversation{t: t, key: r.key, id: r.ID, ids: r.Numbering.IDs()}
}

// whole returns a message with its id and all its text.
func (c *conversation) whole(seq int) (*session.Numbered, error) {
	stored, err := c.at(seq)
	if err != nil {
		return nil, err
	}
	m := *stored
	err = c.t.quotes.fill(c.id, &m.Message)
	m.ID, m.Quote = c.ids.Of(seq), nil
	return &m, err
}

// Conversation returns a session with its messages, the hidden ones too, but for the first few.
func (s *Store) Conversation(ctx context.Context, id string, after int) (Whole, error) {
	return get(ctx, s, "read the conversation of session "+id, func(t *tx) (Whole, error) {
		r, err := t.row(id)
		if err != nil {
			return Whole{}, err
		}
		return t.whole(r, after)
	})
}

// Whole is all that a session's originals must give.
type Whole struct {
	session.Session
	// Said holds its messages. One that quotes an original has both its text and its Quote.
	Said    []session.Message
	Anchors []uint64
}

func (t *tx) whole(r *row, after int) (Whole, error) {
	w, stored := Whole{Session: r.Session}, t.conversationOf(r)
	for seq := after + 1; seq <= r.Messages; seq++ {
		m, err := stored.at(seq)
		if err != nil {
			return w, err
		}
		w.Said = append(w.Said, m.Message)
		if err := t.quotes.fill(r.ID, &w.Said[len(w.Said)-1]); err != nil {
			return w, err
		}
	}
	var anchor int64
	return w, t.each(`SELECT anchor FROM anchors WHERE session = ?`, []any{r.key}, []any{&anchor}, func() error {
		w.Anchors = append(w.Anchors, uint64(anchor))
		return nil
	})
}

// at returns a message as it is stored, which may be without its text.
func (c *conversation) at(seq int) (*session.Numbered, error) {
	for _, messages := range c.held {
		if len(messages) > 0 && messages[0].Seq <= seq && seq < messages[0].Seq+len(messages) {
			return &messages[seq-messages[0].Seq], nil
		}
	}
	messages, err := c.t.chunk(`WHERE session = ? AND last_seq >= ? ORDER BY last_seq LIMIT 1`, c.key, seq)
	if err != nil {
		return nil, err
	}
	if len(messages) == 0 || messages[0].Seq > seq {
		return nil, fmt.Errorf("%w: message %d is missing", errDamaged, seq)
	}
	c.held = [2][]session.Numbered{messages, c.held[0]}
	return &messages[seq-messages[0].Seq], nil
}
