package agent

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/tidwall/gjson"
)

// Nearly all the bytes of a transcript are in strings, which gjson reads one byte at a time. The
// functions here take eight, or more.

// escaped gives the byte that a backslash and a letter stand for.
var escaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func skipString(text string, i int) int {
	if byteAt(text, i) != '"' {
		return notJSON
	}
	for i++; ; {
		for ; i+8 <= len(text); i += 8 {
			if stops := stopsIn(eightAt(text, i)); stops != 0 {
				i += bits.TrailingZeros64(stops) / 8
				break
			}
		}
		switch c := byteAt(text, i); {
		case c == '"':
			return i + 1
		case c == '\\' && escaped[byteAt(text, i+1)] != 0:
			i += 2
		case c == '\\' && codeUnit(text[i:]) >= 0:
			i += unitLength
		case c == '\\' || c < ' ':
			return notJSON
		default:
			i++
		}
	}
}

// LeapString returns the index after the JSON string that begins at i, or -1 if it has no end. It checks nothing else.
func LeapString(text string, i int) int {
	for i++; ; i++ {
		next := strings.IndexByte(text[i:], '"')
		if next < 0 {
			return notJSON
		}
		i += next
		backslashes := 0
		for text[i-backslashes-1] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}

func eightAt(text string, i int) uint64 {
	s := text[i : i+8]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// stopsIn sets the top bit of the first of eight bytes that is a quote, a backslash or a control character, and perhaps of later ones.
func stopsIn(w uint64) uint64 {
	const each = 0x0101010101010101
	// A subtraction sets the top bit of an ASCII byte that is too small for it.
	return ((w - each*' ') | ((w ^ each*'"') - each) | ((w ^ each*'\\') - each)) &^ w & (each * 0x80)
}

const unitLength = len(`\u0000`)

// codeUnit returns the value of the \u escape that text begins with, or -1.
func codeUnit(text string) rune {
	if len(text) < unitLength || text[:2] != `\u` {
		return -1
	}
	var unit [2]byte
	if _, err := hex.Decode(unit[:], []byte(text[2:unitLength])); err != nil {
		return -1
	}
	return rune(unit[0])<<8 | rune(unit[1])
}

// unquote returns the text of a JSON string. Half a surrogate pair becomes U+FFFD.
func unquote(quoted string) string {
	inner := quoted[1 : len(quoted)-1]
	if !strings.Contains(inner, `\`) {
		return inner
	}
	text := Unescape(make([]byte, len(inner)), inner)
	if text == nil {
		return gjson.Parse(quoted).Str // which makes what it can of a faulty one
	}
	return unsafe.String(&text[0], len(text)) // nothing else has those bytes
}

// Unescape decodes what lies between the quotes of a JSON string into room, which must be
// as long. It returns the part of room that it has filled, or nil if the string is faulty.
func Unescape(room []byte, inner string) []byte {
	n := 0
	for i := 0; i < len(inner); {
		for i+8 <= len(inner) {
			w := eightAt(inner, i)
			binary.LittleEndian.PutUint64(room[n:], w)
			if stops := stopsIn(w); stops != 0 {
				plain := bits.TrailingZeros64(stops) / 8
				i, n = i+plain, n+plain
				break
			}
			i, n = i+8, n+8
		}
		switch c := byteAt(inner, i); {
		case c == '\\' && escaped[byteAt(inner, i+1)] != 0:
			room[n] = escaped[inner[i+1]]
			i, n = i+2, n+1
		case c == '\\':
			r, length := escapedRune(inner[i:])
			if r < 0 {
				return nil
			}
			i, n = i+length, n+utf8.EncodeRune(room[n:], r)
		case c >= ' ':
			room[n] = c
			i, n = i+1, n+1
		case i < len(inner):
			return nil
		}
	}
	return room[:n]
}

// escapedRune reads the \u escape that text begins with, and the next if they are a surrogate pair. With none it gives -1.
func escapedRune(text string) (r rune, length int) {
	r = codeUnit(text)
	if utf16.IsSurrogate(r) {
		if pair := utf16.DecodeRune(r, codeUnit(text[unitLength:])); pair != utf8.RuneError {
			return pair, 2 * unitLength
		}
	}
	return r, unitLength
}
