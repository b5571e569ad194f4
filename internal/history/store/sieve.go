package store

import (
	"iter"
	"math/bits"
	"slices"
)

const sieveBits = 9

// sieve tells which of some numbered texts may contain another, without reading them. For each hash
// of three bytes in a row, it has a bit for each text. Texts are numbered from 0, with no gaps.
type sieve [1 << sieveBits][]uint64

func trigrams(text string) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i := 2; i < len(text); i++ {
			three := uint32(text[i-2])<<16 | uint32(text[i-1])<<8 | uint32(text[i])
			if !yield(three * 0x9e3779b1 >> (32 - sieveBits)) {
				return
			}
		}
	}
}

// replace changes text n, which was empty if it is new.
func (s *sieve) replace(n int, was, is string) {
	if n/64 == len(s[0]) {
		for i := range s {
			s[i] = append(s[i], 0)
		}
	}
	for hash := range trigrams(was) {
		s[hash][n/64] &^= 1 << (n % 64)
	}
	for hash := range trigrams(is) {
		s[hash][n/64] |= 1 << (n % 64)
	}
}

// candidates yields the numbers of those among the first count texts that may contain part, the highest first.
func (s *sieve) candidates(part string, count int) iter.Seq[int] {
	return func(yield func(int) bool) {
		lacking := make([]uint64, len(s[0]))
		for hash := range trigrams(part) {
			for i, having := range s[hash] {
				lacking[i] |= ^having
			}
		}
		for i, word := range slices.Backward(lacking) {
			for left := ^word; left != 0; {
				bit := bits.Len64(left) - 1
				left &^= 1 << bit
				if n := i*64 + bit; n < count && !yield(n) {
					return
				}
			}
		}
	}
}
