// Package search splits text into words, and decides what a query matches.
//
// The index only narrows a search: it says which documents have a key, with no
// positions. Query.Find decides, on the text itself. The database merely stores the
// Postings, so every database gives the same hits. Keys, buckets and Postings are
// stored format.
package search

import "unicode/utf8"

// touching is the glue of two words with nothing between them.
const touching = '+'

// scanner yields the words of a text. Its fields describe the present word.
type scanner struct {
	text       string
	start, end int
	word       []byte // folded; good until the next word
	alone      bool   // it is one character of a script without spaces
	// glue is what ties it to the word before in an identifier or a path, or zero.
	glue byte
}

// lower folds an ASCII letter or digit, and is zero for every other byte.
var lower = func() (table [256]byte) {
	for c := byte('0'); c <= '9'; c++ {
		table[c] = c
	}
	for c := byte('a'); c <= 'z'; c++ {
		table[c], table[c-'a'+'A'] = c, c
	}
	return table
}()

var glues = [256]byte{'_': '_', '-': '-', '.': '.', '/': '/', '\\': '/'}

func (s *scanner) reset(text string) { *s = scanner{text: text, word: s.word} }

// next moves to the next word, and reports whether there is one.
func (s *scanner) next() bool {
	text, word, at := s.text, s.word[:0], s.end
	start, alone := at, false
scan:
	for at < len(text) {
		switch b := text[at]; {
		case lower[b] != 0:
			if alone {
				break scan
			}
			for ; at < len(text) && lower[text[at]] != 0; at++ {
				word = append(word, lower[text[at]])
			}
		case b < utf8.RuneSelf:
			if len(word) > 0 {
				break scan
			}
			at++
			start = at
		default:
			r, size := utf8.DecodeRuneInString(text[at:])
			c := characterOf(r)
			if len(word) > 0 && c.role != modifies && (alone || c.role != spells) {
				break scan
			}
			at += size
			if c.role == separates || c.role == modifies && len(word) == 0 {
				start = at
			} else {
				word, alone = append(word, c.folded...), alone || c.role == stands
			}
		}
	}
	s.glue = glueOf(text, s.end, start)
	s.start, s.end, s.word, s.alone = start, at, word, alone
	return len(word) > 0
}

// glueOf returns the glue of the word at start, given the end of the one before, or zero if it is the first.
func glueOf(text string, end, start int) byte {
	switch {
	case end == 0:
	case start == end:
		return touching
	case start == end+1:
		return glues[text[end]]
	}
	return 0
}
