package search

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

// Buckets is how many buckets the index has. A key's first bytes choose its bucket,
// so all that a prefix finds is in one.
const Buckets = 1024

func bucketOf(key []byte) int { return int(hash(0, key[:min(len(key), stemLength)]) >> 32 % Buckets) }

// Postings says which documents have which keys, for some keys of one bucket. Each
// entry is a key and its rising document numbers, as differences; both come after
// their length in bytes.
type Postings []byte

// ErrDamaged says that some Postings cannot be read.
var ErrDamaged = errors.New("the search index is damaged")

// Documents visits each document that has key.
func (p Postings) Documents(key Key, visit func(document int64)) error {
	return p.each(func(text []byte) bool {
		return bytes.HasPrefix(text, key.text) && (key.prefix || len(text) == len(key.text))
	}, func(_ []byte, document int64) { visit(document) })
}

func (p Postings) each(wanted func(key []byte) bool, visit func(key []byte, document int64)) error {
	for len(p) > 0 {
		key, rest, _ := cutField(p)
		list, rest, ok := cutField(rest)
		p = rest
		if !ok {
			return ErrDamaged
		}
		if !wanted(key) {
			continue
		}
		for document := int64(0); len(list) > 0; {
			step, n := binary.Uvarint(list)
			if n <= 0 {
				return ErrDamaged
			}
			document, list = document+int64(step), list[n:]
			visit(key, document)
		}
	}
	return nil
}

func cutField(data []byte) (field, rest []byte, ok bool) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)-n) {
		return nil, nil, false
	}
	return data[n:][:size], data[n:][size:], true
}

func appendField(data, field []byte) []byte {
	return append(binary.AppendUvarint(data, uint64(len(field))), field...)
}

// Merger merges Postings, with memory that it uses again. After an error it is spent.
type Merger struct{ grouping }

// Merge returns all that parts say of the documents that keep accepts.
func (g *Merger) Merge(parts []Postings, keep func(document int64) bool) (Postings, error) {
	for _, part := range parts {
		if err := part.each(func([]byte) bool { return true }, func(key []byte, document int64) {
			if keep(document) {
				g.add(key, document)
			}
		}); err != nil {
			return nil, err
		}
	}
	return g.take(), nil
}

// grouping makes Postings, with memory that it uses again.
type grouping struct {
	indexOf map[string]int
	groups  []group
	packed  []byte
}

type group struct {
	key       []byte
	documents []int64
}

func (g *grouping) add(key []byte, document int64) {
	at, known := g.indexOf[string(key)]
	if !known {
		if g.indexOf == nil {
			g.indexOf = map[string]int{}
		}
		at = len(g.groups)
		g.indexOf[string(key)], g.groups = at, slices.Grow(g.groups, 1)[:at+1]
		g.groups[at] = group{key, g.groups[at].documents[:0]}
	}
	g.groups[at].documents = append(g.groups[at].documents, document)
}

func (g *grouping) take() Postings {
	var list []byte
	g.packed = g.packed[:0]
	for _, one := range g.groups {
		slices.Sort(one.documents)
		list = list[:0]
		var before int64
		for _, document := range slices.Compact(one.documents) {
			list, before = binary.AppendUvarint(list, uint64(document-before)), document
		}
		g.packed = appendField(appendField(g.packed, one.key), list)
	}
	clear(g.indexOf)
	g.groups = g.groups[:0]
	return append(Postings(nil), g.packed...)
}
