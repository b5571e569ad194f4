package store

import (
	"iter"

	"whowaits/internal/history/search"
)

// fewLeads is how many leads are looked up one by one. More are met sooner by
// going through the sessions in order.
const fewLeads = 512

// candidate is a session in which a query may match.
type candidate struct {
	Position
	key    int64
	title  bool
	chunks []candidateChunk // in order

	screened bool
	ruledOut int // the bytes of text that screening has taken out
}

func (c *candidate) empty() bool { return !c.title && len(c.chunks) == 0 }

// bestFirst yields each kind of text in each of c's chunks, prompts first.
func (c *candidate) bestFirst() iter.Seq[candidateChunk] {
	return func(yield func(candidateChunk) bool) {
		for kind := range search.Title {
			for _, l := range c.chunks {
				if l.kinds.Has(kind) && !yield(candidateChunk{l.text, l.last, kind.Set()}) {
					return
				}
			}
		}
	}
}

// candidateChunk is a chunk, by its last message, with the kinds of text that may match.
type candidateChunk struct {
	text  int64
	last  int
	kinds search.Kinds
}

// candidates visits those that f admits, the most recent first, some at a time.
func (t *tx) candidates(f *SearchFilter, visit func([]candidate) error) error {
	matching, order := f.conditions(), `s.last_seen DESC, s.id DESC`
	kindsIn := func(int64) search.Kinds { return search.AnyKind }
	if keys := f.Query.Keys(); len(keys) > 0 {
		l, err := t.leads(keys)
		if err != nil || l.count == 0 {
			return err
		}
		kindsIn = l.kindsIn
		if l.count <= fewLeads {
			list, args := listOf(l.texts())
			// The plus keeps the planner from the index of that order.
			matching, order = matching.and(`s.key IN (SELECT session FROM texts WHERE id IN `+list+`)`, args...), `+`+order
		}
	}
	for before, limit := f.Before, 2*f.Limit; ; limit = min(4*limit, 4096) {
		sessions, err := t.textsOf(matching, before, order, limit)
		if err != nil {
			return err
		}
		var some []candidate
		for i := range sessions {
			if c := sessions[i].candidate(f.Kinds, kindsIn); !c.empty() {
				some = append(some, c)
			}
		}
		if err := visit(some); err != nil {
			return err
		}
		if len(sessions) < limit {
			return nil
		}
		before = &sessions[limit-1].Position
	}
}

// sessionTexts is a session with its texts, in order.
type sessionTexts struct {
	Position
	key   int64
	texts []textRef
}

type textRef struct {
	id   int64
	last int
}

func (t *tx) textsOf(matching conditions, before *Position, order string, limit int) (sessions []sessionTexts, err error) {
	if before != nil {
		matching = matching.and(`(s.last_seen, s.id) < (?, ?)`, before.LastSeen, before.ID)
	}
	var s sessionTexts
	var text textRef
	err = t.each(`
		SELECT s.key, s.last_seen, s.id, COALESCE(x.id, 0), COALESCE(x.last_seq, 0)
		FROM (SELECT key, last_seen, id FROM sessions s`+matching.where()+` ORDER BY `+order+` LIMIT ?) s
		LEFT JOIN texts x ON x.session = s.key ORDER BY 2 DESC, 3 DESC, 5`, append(matching.args, limit),
		[]any{&s.key, (*int64)(&s.LastSeen), &s.ID, &text.id, &text.last}, func() error {
			if len(sessions) == 0 || sessions[len(sessions)-1].key != s.key {
				sessions = append(sessions, s)
			}
			latest := &sessions[len(sessions)-1]
			latest.texts = append(latest.texts, text)
			return nil
		})
	return sessions, err
}

func (s *sessionTexts) candidate(wanted search.Kinds, kindsIn func(text int64) search.Kinds) candidate {
	c := candidate{Position: s.Position, key: s.key}
	for _, text := range s.texts {
		kinds := kindsIn(text.id)
		if text.last == titleSeq {
			c.title = kinds != 0 && wanted.Has(search.Title)
		} else if inChunk := kinds & wanted &^ search.Title.Set(); inChunk != 0 {
			c.chunks = append(c.chunks, candidateChunk{text.id, text.last, inChunk})
		}
	}
	return c
}
