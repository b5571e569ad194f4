package search

import (
	"math/bits"
	"slices"
	"unicode/utf8"

	"whowaits/internal/session"
)

// Gatherer finds the keys of texts: each word, and each pair of words that are glued
// together. It uses its memory again.
type Gatherer struct {
	scanner scanner
	words   Words
	recent  [1 << 14]uint64 // drops most repeats, which cost time and nothing else
	salt    uint64          // differs for each document, so that recent need not be cleared
}

// Documents holds the Words of each Kind in some messages.
type Documents [Title]Words

// Messages returns the keys of messages.
func (g *Gatherer) Messages(messages []session.Message) (all Documents) {
	for kind := range Title {
		g.begin()
		for i := range messages {
			if m := &messages[i]; KindOf(m.Kind) == kind {
				g.add(TextOf(m))
			}
		}
		all[kind] = slices.Clone(g.words)
	}
	return all
}

// Text returns the keys of one text.
func (g *Gatherer) Text(text string) Words {
	g.begin()
	g.add(text)
	return slices.Clone(g.words)
}

// Shrink lets go of memory that one huge text has stretched.
func (g *Gatherer) Shrink() {
	if cap(g.words) > 1<<18 {
		g.words = nil
	}
}

func (g *Gatherer) begin() { g.words, g.salt = g.words[:0], (g.salt^g.salt>>29+1)*prime }

func (g *Gatherer) add(text string) {
	s := &g.scanner
	s.reset(text)
	defer s.reset("")
	words := g.words
	var before packedKey
	var beforeSum uint64
	for end := 0; ; {
		start := end
		for start < len(text) && parts[text[start]] {
			start++
		}
		key, length := asciiWord(text[start:])
		glue := glueOf(text, end, start)
		if length > 0 {
			end = start + length
		} else {
			s.end = end
			if !s.next() {
				g.words = words
				return
			}
			key, glue, end = packKey(keyOf(s.word)), s.glue, s.end
		}
		sum := key.mix()
		// The processor cannot guess which keys are fresh, so each is written, and then kept or not.
		words = append(words, key.a, key.b, key.c)[:len(words)+g.fresh(sum)*key.width()]
		if glue != 0 && g.fresh((beforeSum^beforeSum>>32+key.stem()<<8+uint64(glue))*prime) == 1 {
			words = words.with(before.pairWith(glue, key))
		}
		before, beforeSum = key, sum
	}
}

// fresh returns 1 if a hash has not been seen lately, and else 0.
func (g *Gatherer) fresh(sum uint64) int {
	slot, mark := &g.recent[sum>>50], sum^g.salt
	change := *slot ^ mark
	*slot = mark
	return int((change | -change) >> 63)
}

// parts is true of the ASCII bytes that are in no word.
var parts = func() (table [256]bool) {
	for b := range utf8.RuneSelf {
		table[b] = lower[b] == 0
	}
	return table
}()

// asciiWord returns the key of the word that text begins with, if that has up to 15 ASCII letters and
// digits, as most have. It looks at eight bytes at once. A length of zero leaves the word to a scanner.
func asciiWord(text string) (key packedKey, length int) {
	if len(text) < 16 {
		return key, 0
	}
	first, second := eightOf(text), eightOf(text[8:])
	n, m := wordBytes(first), wordBytes(second)
	m *= n / 8                                   // the second counts only if the first is all word
	if n+m == 16 || text[n+m] >= utf8.RuneSelf { // it goes on, or may
		return key, 0
	}
	return packedKey{a: (first | lowerCase) & (1<<(8*n) - 1), b: (second | lowerCase) & (1<<(8*m) - 1)}, int(n + m)
}

// These have the same in each of eight bytes. Digits have the bit of lowerCase already.
const ones, highBits, lowerCase = 0x0101010101010101, 0x80 * 0x0101010101010101, 0x20 * 0x0101010101010101

func eightOf(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// wordBytes returns how many of eight bytes, from the lowest on, are ASCII letters and digits.
func wordBytes(eight uint64) uint {
	ascii := eight &^ highBits
	folded := ascii | lowerCase
	// Adding 0x80-c to a byte sets its high bit if it is c or more.
	digits := (ascii + (0x80-'0')*ones) &^ (ascii + (0x80-'9'-1)*ones)
	letters := (folded + (0x80-'a')*ones) &^ (folded + (0x80-'z'-1)*ones)
	return uint(bits.TrailingZeros64((^(digits|letters)|eight)&highBits)) / 8
}

// Batch makes Postings of some documents. It files their keys by bucket first, and groups
// one bucket at a time, which keeps the work within the processor's cache.
type Batch struct {
	filed [Buckets]Words // each key is followed by its document
}

// Add files the keys of a document.
func (b *Batch) Add(document int64, words Words) {
	for len(words) > 0 {
		var key packedKey
		key, words = words.cut()
		filed := &b.filed[key.bucket()]
		*filed = append(filed.with(key), uint64(document))
	}
}

// Take returns what was added, by bucket, and empties b.
func (b *Batch) Take() []Postings {
	all := make([]Postings, Buckets)
	var g grouping
	for i, filed := range &b.filed {
		for len(filed) > 0 {
			key, rest := filed.cut()
			g.of(key).add(int64(rest[0]))
			filed = rest[1:]
		}
		all[i], b.filed[i] = g.take(), b.filed[i][:0]
	}
	return all
}
