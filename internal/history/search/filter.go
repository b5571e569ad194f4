package search

import (
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Filter rules out most texts that a query does not match, much faster than Find. It reads only the folded
// bytes of words, as if nothing were between them, and looks for each term's. It is safe for concurrent use.
type Filter struct {
	// Each byte that is looked for has a bit, and those of a run are neighbours.
	bitsOf        [256]uint64
	firsts, lasts uint64
}

// Filter returns the Filter of q.
func (q *Query) Filter() *Filter {
	f, bit := &Filter{}, uint64(1)
	for i, w := range q.words {
		if q.firsts>>i&1 == 1 || q.words[i-1].prefix {
			f.firsts |= bit
		}
		for _, b := range w.text { // what exceeds 64 bytes is left out
			f.bitsOf[b] |= bit
			bit <<= 1
		}
	}
	all := bit - 1
	f.lasts = f.firsts>>1 | all&^(all>>1)
	for b := range utf8.RuneSelf {
		f.bitsOf[b] |= f.bitsOf[lower[b]]
	}
	return f
}

// filtering is how far a Filter has got.
type filtering struct {
	state uint64 // the bits up to which a run matches here
	seen  uint64 // all that were ever in state
}

// Admits is true of every text in which Find finds the query.
func (f *Filter) Admits(text string) bool {
	var at filtering
	for len(text) > 0 {
		var n int
		at, n = readASCII(f, at, text)
		r, size := utf8.DecodeRuneInString(text[n:])
		at, text = f.read(at, r), text[n+size:]
	}
	return at.seen&f.lasts == f.lasts
}

// AdmitsJSON is Admits for the text of a JSON string, less its colours. It admits what it cannot read.
func (f *Filter) AdmitsJSON(raw []byte) bool {
	var at filtering
	for len(raw) > 0 {
		var n int
		at, n = readASCII(f, at, raw)
		if n+1 < len(raw) && raw[n] == '\\' && raw[n+1] != 'u' { // such as a line break
			raw = raw[n+2:]
			continue
		}
		if colour := colourLength(raw[n:]); colour > 0 {
			raw = raw[n+colour:]
			continue
		}
		r, size := nextInJSON(raw[n:])
		if size < 0 {
			return true
		}
		at, raw = f.read(at, r), raw[n+size:]
	}
	return at.seen&f.lasts == f.lasts
}

// plain is 0 for the bytes at which readASCII stops, and else 1 for a letter or digit, and 2 for the rest.
var plain = func() (table [256]uint8) {
	for b := range utf8.RuneSelf {
		table[b] = 2
		if lower[b] != 0 {
			table[b] = 1
		}
	}
	table['\\'], table[escape] = 0, 0
	return table
}()

const escape = '\x1b'

// readASCII reads up to a backslash, an escape or a character beyond ASCII, and returns how far that is.
func readASCII[T string | []byte](f *Filter, at filtering, text T) (filtering, int) {
	state, seen, firsts, n := at.state, at.seen, f.firsts, 0
	for ; n < len(text); n++ {
		sort := plain[text[n]]
		if sort == 0 {
			break
		}
		// With no branch, which the processor would often guess wrong: a byte in no word has no bits, and keeps the state.
		state = (state<<1|firsts)&f.bitsOf[text[n]] | state&(uint64(sort&1)-1)
		seen |= state
	}
	return filtering{state, seen}, n
}

func (f *Filter) read(at filtering, r rune) filtering {
	c, before := characterOf(r), at.state
	for _, b := range []byte(c.folded) {
		at.state = (at.state<<1 | f.firsts) & f.bitsOf[b]
		at.seen |= at.state
	}
	if c.role == modifies { // it counts for nothing if it follows no word
		at.state |= before
	}
	return at
}

// colourLength returns the length of the colour that a part of a JSON string begins with, or zero.
func colourLength(raw []byte) int {
	const opening, longest = `\u001b[`, 32
	if len(raw) <= len(opening) || string(raw[:len(opening)]) != opening {
		return 0
	}
	for n := len(opening); n < min(len(raw), longest); n++ {
		if b := raw[n]; b == 'm' {
			return n + 1
		} else if b != ';' && (b < '0' || b > '9') {
			break
		}
	}
	return 0
}

// nextInJSON returns the first character of a part of a JSON string, and how many bytes it takes.
// That is -1 if it cannot tell, or if the character begins a sequence for the terminal.
func nextInJSON(raw []byte) (r rune, size int) {
	r, size = utf8.DecodeRune(raw)
	if r == '\\' {
		r, size = escapedRune(raw), 6
	}
	if utf16.IsSurrogate(r) {
		r, size = utf16.DecodeRune(r, escapedRune(raw[6:])), 12
	}
	if r < 0 || r == escape || r == utf8.RuneError && size == 12 {
		return 0, -1
	}
	return r, size
}

// escapedRune reads an escape such as \u00e9, or returns -1.
func escapedRune(raw []byte) rune {
	if len(raw) < 6 || raw[0] != '\\' || raw[1] != 'u' {
		return -1
	}
	n, err := strconv.ParseUint(string(raw[2:6]), 16, 16)
	if err != nil {
		return -1
	}
	return rune(n)
}
