package search

import (
	"bytes"
	"encoding/binary"
	"math/bits"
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

// packedKey is the bytes of a key as three little-endian numbers, filled up with zeros, which no key has.
type packedKey struct{ a, b, c uint64 }

func packKey(key []byte) packedKey {
	var all [keyLength]byte
	copy(all[:], key)
	return packedKey{binary.LittleEndian.Uint64(all[:]), binary.LittleEndian.Uint64(all[8:]), binary.LittleEndian.Uint64(all[16:])}
}

// spell returns the bytes of k, which it puts in room.
func (k packedKey) spell(room *[keyLength]byte) []byte {
	binary.LittleEndian.PutUint64(room[:], k.a)
	binary.LittleEndian.PutUint64(room[8:], k.b)
	binary.LittleEndian.PutUint64(room[16:], k.c)
	if end := bytes.IndexByte(room[:], 0); end >= 0 {
		return room[:end]
	}
	return room[:]
}

// mix returns a hash for tables in memory, whose high bits are the good ones. It is never stored.
func (k packedKey) mix() uint64 {
	high, low := bits.Mul64(k.b^0xa0761d6478bd642f, k.c^0xe7037ed1a0b428db)
	return (high ^ low ^ k.a) * prime
}

// hashPacked is hash for the bytes of n that come before its zeros.
func hashPacked(sum, n uint64) uint64 {
	for ; n != 0; n >>= 8 {
		sum = (sum ^ sum>>29 ^ n&0xff) * prime
	}
	return sum
}

func (k packedKey) stem() uint64 { return k.a & (1<<(8*stemLength) - 1) }

func (k packedKey) bucket() uint64 { return hashPacked(0, k.stem()) >> 32 % Buckets }

// pairWith returns the key that pairOf and appendPair give for k and the word that is glued to it.
func (k packedKey) pairWith(glue byte, second packedKey) packedKey {
	const digits = "0123456789abcdefghijklmnopqrstuv"
	first := hashPacked(hashPacked(hashPacked(0, k.a), k.b), k.c)
	pair := hashPacked(first+uint64(glue)<<8, second.stem()) >> 32 % pairKeys
	spelled := uint64(digits[pair%32])
	for pair /= 32; pair != 0; pair /= 32 {
		spelled = spelled<<8 | uint64(digits[pair%32])
	}
	return packedKey{a: spelled<<8 | '_'}
}

// Words holds the keys of one document, some perhaps twice. A key of up to seven bytes
// takes one number, and a longer one three.
type Words []uint64

// width returns how many numbers k takes in Words.
func (k packedKey) width() int { return 1 + 2*int(-(k.a>>56)>>63) }

func (w Words) with(k packedKey) Words {
	if k.width() == 1 {
		return append(w, k.a)
	}
	return append(w, k.a, k.b, k.c)
}

func (w Words) cut() (first packedKey, rest Words) {
	if w[0]>>56 == 0 {
		return packedKey{a: w[0]}, w[1:]
	}
	return packedKey{w[0], w[1], w[2]}, w[3:]
}
