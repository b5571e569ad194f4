package search

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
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
	return p.each(func(text, list []byte) error {
		if bytes.HasPrefix(text, key.text) && (key.prefix || len(text) == len(key.text)) {
			return eachDocument(list, visit)
		}
		return nil
	})
}

func (p Postings) each(visit func(key, list []byte) error) error {
	for len(p) > 0 {
		key, rest, _ := cutField(p)
		list, rest, ok := cutField(rest)
		p = rest
		if !ok {
			return ErrDamaged
		}
		if err := visit(key, list); err != nil {
			return err
		}
	}
	return nil
}

func eachDocument(list []byte, visit func(document int64)) error {
	for document := int64(0); len(list) > 0; {
		step, n := binary.Uvarint(list)
		if n <= 0 {
			return ErrDamaged
		}
		document, list = document+int64(step), list[n:]
		visit(document)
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

// Merge returns all that parts say of the documents that keep accepts, or with nil of all.
// It is quickest if each part has later documents than the one before it.
func (g *Merger) Merge(parts []Postings, keep func(document int64) bool) (Postings, error) {
	for _, part := range parts {
		if err := part.each(func(key, list []byte) error {
			one := g.of(packKey(key))
			if keep == nil && one.extend(list) {
				return nil
			}
			return eachDocument(list, func(document int64) {
				if keep == nil || keep(document) {
					one.add(document)
				}
			})
		}); err != nil {
			return nil, err
		}
	}
	return g.take(), nil
}

// grouping makes Postings, with memory that it uses again.
type grouping struct {
	groups []group
	slots  []int32 // a hash table of indexes in groups, counted from 1, which is faster than a map
	packed []byte
}

type group struct {
	key  packedKey
	list []byte  // documents, as Postings has them
	last int64   // the last of those
	late []int64 // the rare ones that came after a higher one
}

func (g *group) add(document int64) {
	switch {
	case document > g.last || len(g.list) == 0:
		g.list, g.last = binary.AppendUvarint(g.list, uint64(document-g.last)), document
	case document < g.last:
		g.late = append(g.late, document)
	}
}

// extend adds a list as it stands, if it is sound and begins after the last document.
func (g *group) extend(list []byte) bool {
	first, n := binary.Uvarint(list)
	if n <= 0 || int64(first) <= g.last {
		return false
	}
	last, shift := first, uint(0)
	for _, b := range list[n:] {
		last += uint64(b&0x7f) << shift
		shift = (shift + 7) * uint(b>>7)
		if shift > 56 {
			return false
		}
	}
	if shift != 0 {
		return false
	}
	g.list, g.last = append(binary.AppendUvarint(g.list, first-uint64(g.last)), list[n:]...), int64(last)
	return true
}

// sort puts the late documents in the list.
func (g *group) sort() {
	all := g.late
	_ = eachDocument(g.list, func(document int64) { all = append(all, document) }) // add wrote it
	slices.Sort(all)
	*g = group{key: g.key, list: g.list[:0]}
	for _, document := range all {
		g.add(document)
	}
}

// of returns the group of a key, which is good until the next call.
func (g *grouping) of(key packedKey) *group {
	if 4*len(g.groups) >= len(g.slots) {
		g.slots = make([]int32, max(2*len(g.slots), 256))
		for i := range g.groups {
			*g.slotOf(g.groups[i].key) = int32(i + 1)
		}
	}
	slot := g.slotOf(key)
	if *slot == 0 {
		at := len(g.groups)
		g.groups, *slot = slices.Grow(g.groups, 1)[:at+1], int32(at+1)
		g.groups[at] = group{key: key, list: g.groups[at].list[:0]}
	}
	return &g.groups[*slot-1]
}

// slotOf returns the slot that has a key, or else the free one where it belongs.
func (g *grouping) slotOf(key packedKey) *int32 {
	mask := uint64(len(g.slots) - 1)
	for i := key.mix() >> bits.LeadingZeros64(mask); ; i = (i + 1) & mask {
		if at := g.slots[i]; at == 0 || g.groups[at-1].key == key {
			return &g.slots[i]
		}
	}
}

func (g *grouping) take() Postings {
	var room [keyLength]byte
	g.packed = g.packed[:0]
	for i := range g.groups {
		one := &g.groups[i]
		if len(one.late) > 0 {
			one.sort()
		}
		if len(one.list) > 0 {
			g.packed = appendField(appendField(g.packed, one.key.spell(&room)), one.list)
		}
	}
	g.groups, g.slots = g.groups[:0], g.slots[:min(len(g.slots), 1<<12)]
	clear(g.slots)
	return append(Postings(nil), g.packed...)
}
