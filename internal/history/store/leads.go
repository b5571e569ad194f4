package store

import (
	"database/sql"

	"whowaits/internal/history/search"
)

// leads holds, by text, the documents in which a query may match. For a title any will do.
// A common word is in most texts, which come in order, so neighbours share an entry of the map.
type leads struct {
	blocks map[int64]*leadBlock
	count  int
	// The block that was used last, and its number:
	recent *leadBlock
	number int64
}

const textsPerBlock = 64

type leadBlock [textsPerBlock]search.Kinds

// blockOf returns nil if no text near this one is a lead.
func (l *leads) blockOf(text int64) *leadBlock {
	if number := text / textsPerBlock; l.recent == nil || number != l.number {
		l.recent, l.number = l.blocks[number], number
	}
	return l.recent
}

func (l *leads) kindsIn(text int64) search.Kinds {
	if block := l.blockOf(text); block != nil {
		return block[uint64(text)%textsPerBlock]
	}
	return 0
}

func (l *leads) add(text int64, kinds search.Kinds) {
	if l.blockOf(text) == nil {
		l.recent = &leadBlock{}
		l.blocks[l.number] = l.recent
	}
	had := &l.recent[uint64(text)%textsPerBlock]
	if *had == 0 {
		l.count++
	}
	*had |= kinds
}

func (l *leads) texts() (all []int64) {
	for number, block := range l.blocks {
		for i, kinds := range block {
			if kinds != 0 {
				all = append(all, number*textsPerBlock+int64(i))
			}
		}
	}
	return all
}

// leads returns the indexed texts that have all the keys, of which there must be one, and those that are not indexed.
func (t *tx) leads(keys []search.Key) (found *leads, err error) {
	t.together(func() { found, err = t.readLeads(keys) })
	return found, err
}

func (t *tx) readLeads(keys []search.Key) (found *leads, err error) {
	for _, key := range keys {
		narrowed := &leads{blocks: map[int64]*leadBlock{}}
		var data sql.RawBytes
		if err := t.each(`SELECT data FROM postings WHERE bucket = ?`, []any{key.Bucket()}, []any{&data}, func() error {
			return search.Postings(data).Documents(key, func(document int64) {
				if text, kind := document/documentsPerText, search.Kind(document%documentsPerText); found == nil || found.kindsIn(text).Has(kind) {
					narrowed.add(text, kind.Set())
				}
			})
		}); err != nil {
			return nil, err
		}
		found = narrowed
		if found.count <= 1 && !t.ahead.rehearsing {
			break
		}
	}
	var text int64
	return found, t.each(`SELECT id FROM texts WHERE backlog > 0`, nil, []any{&text}, func() error {
		found.add(text, search.AnyKind)
		return nil
	})
}
