package store

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"strings"

	"whowaits/internal/session"
)

// Figures are kept by the quarter of an hour, since every time zone's days begin on
// one. A row for each would be too many to read, so a UTC day's are packed together.
const (
	quarterMS      = 15 * 60 * 1000
	quartersPerDay = 96
)

func quarterOf(at session.Time) int64 { return int64(max(at, 0)) / quarterMS }

// measure says what a cell's name and figures are. The values are stored format.
type measure byte

const (
	timeSpent   measure = 1 // no name: ms working, ms waiting, waits, unknown spans
	commandWait measure = 2 // a command: ms waiting for permission, waits
	modelTokens measure = 3 // a tokensName: input, output, cache read, cache write, and of that for an hour
	toolCalls   measure = 4 // a tool: calls, failures
)

// fromMessages reports whether m comes from a conversation, and not the timeline.
func (m measure) fromMessages() bool { return m == modelTokens || m == toolCalls }

type figures [5]int64

func (f *figures) add(g *figures) {
	f[0], f[1], f[2], f[3], f[4] = f[0]+g[0], f[1]+g[1], f[2]+g[2], f[3]+g[3], f[4]+g[4]
}

// cell is one measure of one quarter of an hour.
type cell struct {
	measure measure
	name    string
	quarter int64 // since 1970
	figures figures
}

func (c *cell) day() int64 { return c.quarter / quartersPerDay }

// totals is a sum of cells, in any order. To add is to append.
type totals []cell

// minus returns s with other taken away.
func (s totals) minus(other totals) totals {
	for _, c := range other {
		for i := range c.figures {
			c.figures[i] = -c.figures[i]
		}
		s = append(s, c)
	}
	return s
}

// timeOnly returns a copy of s without what came from messages.
func (s totals) timeOnly() totals {
	return slices.DeleteFunc(slices.Clone(s), func(c cell) bool { return c.measure.fromMessages() })
}

// of returns the part of the summed totals s that has one measure.
func (s totals) of(m measure) totals {
	for len(s) > 0 && s[0].measure < m {
		s = s[1:]
	}
	for len(s) > 0 && s[len(s)-1].measure > m {
		s = s[:len(s)-1]
	}
	return s
}

// summed sorts s in place, merges its like cells and drops those that come to nothing.
func (s totals) summed() totals {
	slices.SortFunc(s, func(a, b cell) int {
		return cmp.Or(cmp.Compare(a.measure, b.measure), strings.Compare(a.name, b.name), cmp.Compare(a.quarter, b.quarter))
	})
	merged := s[:0]
	for _, c := range s {
		if n := len(merged) - 1; n >= 0 && merged[n].quarter == c.quarter && merged[n].measure == c.measure && merged[n].name == c.name {
			merged[n].figures.add(&c.figures)
		} else {
			merged = append(merged, c)
		}
	}
	return slices.DeleteFunc(merged, func(c cell) bool { return c.figures == figures{} })
}

// pack encodes the summed totals of one day. Each run of one measure and name is the
// measure, the name and the number of cells, and then for each cell its quarter, a
// bit for each figure that is not zero, and those figures.
func (s totals) pack() (data []byte) {
	for len(s) > 0 {
		n := 1
		for n < len(s) && s[n].measure == s[0].measure && s[n].name == s[0].name {
			n++
		}
		data = append(appendField(append(data, byte(s[0].measure)), s[0].name), byte(n))
		for _, c := range s[:n] {
			data = append(data, byte(c.quarter%quartersPerDay), 0)
			present := len(data) - 1
			for i, figure := range c.figures {
				if figure != 0 {
					data[present] |= 1 << i
					data = binary.AppendUvarint(data, uint64(figure))
				}
			}
		}
		s = s[n:]
	}
	return data
}

func unpackTotals(day int64, data []byte) (s totals, err error) {
	u := unpacker{data: data}
	for u.more() {
		m, name, cells := u.run()
		text := string(name)
		for range cells {
			c := cell{measure: m, name: text, quarter: day*quartersPerDay + int64(u.quarter())}
			u.addFigures(&c.figures)
			s = append(s, c)
		}
	}
	return s, u.err
}

func appendField[T string | []byte](data []byte, field T) []byte {
	return append(binary.AppendUvarint(data, uint64(len(field))), field...)
}

var errDamagedTotals = errors.New("the stored figures are damaged")

// unpacker reads packed figures. After damage it gives zeros, and err is set.
type unpacker struct {
	data []byte
	err  error
}

func (u *unpacker) more() bool { return len(u.data) > 0 }

func (u *unpacker) fail() { u.data, u.err = nil, errDamagedTotals }

// below reads one byte that must be under limit.
func (u *unpacker) below(limit byte) byte {
	if !u.more() || u.data[0] >= limit {
		u.fail()
		return 0
	}
	b := u.data[0]
	u.data = u.data[1:]
	return b
}

func (u *unpacker) field() []byte {
	size, n := binary.Uvarint(u.data)
	if n <= 0 || size > uint64(len(u.data)-n) {
		u.fail()
		return nil
	}
	field := u.data[n:][:size]
	u.data = u.data[n+len(field):]
	return field
}

// run reads the head of a run. For each cell, quarter and addFigures must follow.
func (u *unpacker) run() (m measure, name []byte, cells byte) {
	return measure(u.below(byte(toolCalls) + 1)), u.field(), u.below(quartersPerDay + 1)
}

func (u *unpacker) quarter() byte { return u.below(quartersPerDay) }

// addFigures adds a cell's figures to f.
func (u *unpacker) addFigures(f *figures) {
	present, data := u.below(1<<len(f)), u.data
	for ; present != 0; present &= present - 1 {
		figure, n := binary.Uvarint(data)
		if n <= 0 {
			u.fail()
			return
		}
		f[bits.TrailingZeros8(present)] += int64(figure)
		data = data[n:]
	}
	u.data = data
}
