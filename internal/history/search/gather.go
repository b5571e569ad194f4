package search

import (
	"encoding/binary"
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

func (g *Gatherer) begin() { g.words, g.salt = g.words[:0], (g.salt^g.salt>>29+1)*prime }

func (g *Gatherer) add(text string) {
	s := &g.scanner
	s.reset(text)
	defer s.reset("")
	var before packedKey
	var beforeSum uint64
	for end := 0; ; {
		start := end
		for start < len(text) && parts[text[start]] {
			start++
		}
		var key packedKey
		var sum uint64
		var glue byte
		if word, length := shortWord(text[start:]); length > 0 {
			key, sum, glue = packedKey{a: word}, word*prime, glueOf(text, end, start)
			end = start + length
		} else {
			s.end = end
			if !s.next() {
				return
			}
			key, glue, end = packKey(keyOf(s.word)), s.glue, s.end
			sum = key.mix()
		}
		if g.fresh(sum) {
			g.words = g.words.with(key)
		}
		if glue != 0 && g.fresh((beforeSum^beforeSum>>32+key.stem()<<8+uint64(glue))*prime) {
			g.words = g.words.with(before.pairWith(glue, key))
		}
		before, beforeSum = key, sum
	}
}

func (g *Gatherer) fresh(sum uint64) bool {
	slot, mark := &g.recent[sum>>50], sum^g.salt
	was := *slot
	*slot = mark
	return was != mark
}

// parts is true of the ASCII bytes that are in no word.
var parts = func() (table [256]bool) {
	for b := range utf8.RuneSelf {
		table[b] = lower[b] == 0
	}
	return table
}()

// shortWord returns the folded word that text begins with, if that has up to seven ASCII letters and
// digits, as most have. It looks at eight bytes at once. A length of zero leaves the word to a scanner.
func shortWord(text string) (word uint64, length int) {
	const ones, high = 0x0101010101010101, 0x8080808080808080
	if len(text) < 8 {
		return 0, 0
	}
	eight := binary.LittleEndian.Uint64([]byte(text[:8]))
	ascii := eight &^ high
	folded := ascii | 0x20*ones
	// Adding 0x80-c to a byte sets its high bit if it is c or more.
	digits := (ascii + (0x80-'0')*ones) &^ (ascii + (0x80-'9'-1)*ones)
	letters := (folded + (0x80-'a')*ones) &^ (folded + (0x80-'z'-1)*ones)
	others := (^(digits | letters) | eight) & high
	first := others & -others
	if first&^eight == 0 { // it goes on, or a character beyond ASCII may be part of it
		return 0, 0
	}
	return folded & (first>>7 - 1), bits.TrailingZeros64(first) / 8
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
			one := g.of(key)
			one.documents, filed = append(one.documents, int64(rest[0])), rest[1:]
		}
		all[i], b.filed[i] = g.take(), b.filed[i][:0]
	}
	return all
}
