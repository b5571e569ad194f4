package search

import (
	"bytes"
	"math/bits"
	"slices"
)

// span is a stretch of a text, in bytes.
type span struct{ start, end int }

// Find returns a snippet if text has every term. It shows the term that comes
// last, which is likely the rarest.
func (q *Query) Find(text string) (Snippet, bool) {
	var (
		s      scanner
		state  uint64 // a bit for each word of the query up to which its term matches here
		found  uint64
		starts [MaxWords]int
		marks  []span
		focus  span
	)
	s.reset(text)
	for n := 0; s.next() && (focus.end == 0 || s.start < focus.end+snippetBytes); n++ {
		starts[n%MaxWords] = s.start
		state = q.advance(state, &s)
		for ended := state & q.lasts; ended != 0; ended &= ended - 1 {
			last := bits.TrailingZeros64(ended)
			length := bits.LeadingZeros64(q.firsts << (MaxWords - 1 - last))
			mark := span{starts[(n-length)%MaxWords], s.end}
			if focus.end == 0 && len(marks) > 0 && marks[0].end < mark.start-2*snippetBytes {
				marks = slices.DeleteFunc(marks, func(m span) bool { return m.end < mark.start-snippetBytes })
			}
			marks = append(marks, mark)
			found |= 1 << last
			if found == q.lasts && focus.end == 0 {
				focus = mark
			}
		}
	}
	if focus.end == 0 {
		return nil, false
	}
	return snippet(text, focus, marks), true
}

// advance returns the state after the scanner's word.
func (q *Query) advance(state uint64, s *scanner) uint64 {
	var next uint64
	for open := state<<1&(1<<len(q.words)-1) | q.firsts; open != 0; open &= open - 1 {
		i := bits.TrailingZeros64(open)
		w := &q.words[i]
		if w.text[0] == s.word[0] && (w.glue == 0 || w.glue == s.glue) &&
			(w.prefix || len(s.word) == len(w.text)) && bytes.HasPrefix(s.word, w.text) {
			next |= 1 << i
		}
	}
	return next
}
