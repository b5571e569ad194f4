package search

import (
	"encoding/binary"
	"strconv"
	"unicode/utf8"
)

const (
	// keyLength is where a word is cut, in bytes, so that hashes and encoded data
	// do not swell the index.
	keyLength = 24
	// stemLength is the shortest prefix that the index serves, in bytes. So much of a key
	// chooses its bucket, and so much of its second word goes into a pair.
	stemLength = 3
	// pairKeys is how many keys all pairs share. A pair only has to rule out most
	// of the text that has both its words.
	pairKeys = 1 << 15
)

// Batch gathers the keys of some documents: each word, and each pair of words that
// are glued together. It files them by bucket first, and groups one bucket at a time,
// which keeps the work within the processor's cache.
type Batch struct {
	filed   [Buckets][]byte // keys, each with its document
	scanner scanner
	recent  [1 << 13]uint64 // drops most repeats, which cost time and nothing else
}

// Add gathers the keys of a text, which is a document or part of one.
func (b *Batch) Add(document int64, text string) {
	s := &b.scanner
	var before uint64
	var spelled [8]byte
	for s.reset(text); s.next(); {
		key := keyOf(s.word)
		sum := hash(0, key)
		if b.fresh(sum, document) {
			b.file(key, document)
		}
		if s.glue != 0 {
			if pair := pairOf(before, s.glue, s.word); b.fresh(pair*prime, document) {
				b.file(appendPair(spelled[:0], pair), document)
			}
		}
		before = sum
	}
}

func (b *Batch) fresh(sum uint64, document int64) bool {
	slot, mark := &b.recent[sum>>51], ^(sum + uint64(document)<<20)
	was := *slot
	*slot = mark
	return was != mark
}

func (b *Batch) file(key []byte, document int64) {
	filed := &b.filed[bucketOf(key)]
	*filed = binary.AppendUvarint(appendField(*filed, key), uint64(document))
}

// Take returns what was gathered, by bucket, and empties b.
func (b *Batch) Take() []Postings {
	all := make([]Postings, Buckets)
	var g grouping
	for i, filed := range &b.filed {
		for len(filed) > 0 {
			key, rest, _ := cutField(filed)
			document, n := binary.Uvarint(rest)
			g.add(key, int64(document))
			filed = rest[n:]
		}
		all[i], b.filed[i] = g.take(), b.filed[i][:0]
	}
	b.scanner, b.recent = scanner{}, [len(b.recent)]uint64{}
	return all
}

func keyOf(word []byte) []byte {
	if len(word) <= keyLength {
		return word
	}
	end := keyLength
	for !utf8.RuneStart(word[end]) {
		end--
	}
	return word[:end]
}

const prime = 0x9e3779b97f4a7c15

func hash(sum uint64, text []byte) uint64 {
	for _, b := range text {
		sum = (sum ^ sum>>29 ^ uint64(b)) * prime
	}
	return sum
}

func pairOf(first uint64, glue byte, second []byte) uint64 {
	return hash(first+uint64(glue)<<8, second[:min(len(second), stemLength)]) >> 32 % pairKeys
}

// appendPair spells a pair so that no word, nor the start of one, is the same.
func appendPair(to []byte, pair uint64) []byte {
	return strconv.AppendUint(append(to, '_'), pair, 32)
}
