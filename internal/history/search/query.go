package search

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// MaxWords is how many words of a query count.
	MaxWords = 64
	// typedLength is how many letters make the last word a prefix with no star.
	typedLength = 3
)

// Query is some terms, all of which must be in one text. A term is a run of
// words: a phrase, an identifier, a path, or one word.
type Query struct {
	words []word
	// These have a bit for each word that begins a term, and for each that ends one.
	firsts, lasts uint64
}

type word struct {
	text   []byte
	glue   byte // zero takes anything that is no word
	prefix bool
}

// Parse reads any text as a query. Spaces part terms, but not between quotes,
// and a star makes a prefix. So does the end, since the user may still be typing.
func Parse(text string) Query {
	var q Query
	var s scanner
	quoted, end := false, 0
	for s.reset(text); len(q.words) < MaxWords && s.next(); end = s.end {
		begins := end == 0
		for _, r := range text[end:s.start] {
			if strings.ContainsRune(`"“”„`, r) {
				quoted, begins = !quoted, true
			}
			begins = begins || !quoted && unicode.IsSpace(r)
		}
		typing := s.end == len(text) && utf8.RuneCount(s.word) >= typedLength
		w := word{bytes.Clone(s.word), s.glue, !s.alone && (typing || strings.HasPrefix(text[s.end:], "*"))}
		if begins {
			q.firsts |= 1 << len(q.words)
		}
		q.words = append(q.words, w)
	}
	if len(q.words) > 0 {
		q.lasts = q.firsts>>1 | 1<<(len(q.words)-1)
	}
	return q
}

// Empty reports whether q has no word, and so matches nothing.
func (q *Query) Empty() bool { return len(q.words) == 0 }

// Key is something that the index has for every text that a query matches.
type Key struct {
	text   []byte
	prefix bool // any key that begins so will do
}

// Bucket returns where the index has k.
func (k Key) Bucket() int { return bucketOf(k.text) }

// Keys returns what to ask the index for, which for very short prefixes is nothing.
func (q *Query) Keys() []Key {
	var keys []Key
	for i, w := range q.words {
		if w.prefix && len(w.text) < stemLength {
			continue
		}
		keys = append(keys, Key{keyOf(w.text), w.prefix})
		if w.glue != 0 {
			keys = append(keys, Key{text: appendPair(nil, pairOf(hash(0, keyOf(q.words[i-1].text)), w.glue, w.text))})
		}
	}
	return keys
}
