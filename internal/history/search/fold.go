package search

import (
	"strings"
	"sync/atomic"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// role is what a character does to the word around it.
type role uint8

const (
	separates role = iota
	spells         // a letter or digit
	stands         // a word by itself, since its script leaves no spaces
	modifies       // part of the character before it
)

// character is a role, and the form in which the character is compared.
type character struct {
	role   role
	folded string
}

var (
	unspaced = []*unicode.RangeTable{
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
		{R16: []unicode.Range16{{Lo: 'ー', Hi: 'ー', Stride: 1}, {Lo: 'ｰ', Hi: 'ｰ', Stride: 1}}},
	}
	// accents are the marks that people leave out when they type: the Latin, Greek and
	// Cyrillic ones, and the Hebrew and Arabic vowels. Others make another letter.
	accents = &unicode.RangeTable{R16: []unicode.Range16{
		{Lo: 0x300, Hi: 0x36f, Stride: 1}, {Lo: 0x591, Hi: 0x5c7, Stride: 1}, {Lo: 0x64b, Hi: 0x65f, Stride: 1},
	}}
	// Unicode does not take these letters apart.
	plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ħ", "h", "ı", "i", "æ", "ae", "œ", "oe")

	// known remembers the common characters, since describing one is slow.
	known [1 << 16]atomic.Pointer[character]
)

// Fold returns text in the form in which words are compared, with what lies between them kept.
// The fold of a part of text is a part of the fold of text.
func Fold(text string) string {
	var folded strings.Builder
	folded.Grow(len(text))
	for _, r := range text {
		if c := characterOf(r); c.role == separates {
			folded.WriteRune(r)
		} else {
			folded.WriteString(c.folded)
		}
	}
	return folded.String()
}

func characterOf(r rune) *character {
	if int(r) >= len(known) {
		return describe(r)
	}
	c := known[r].Load()
	if c == nil {
		c = describe(r)
		known[r].Store(c)
	}
	return c
}

func describe(r rune) *character {
	const firstEmoji = 0x1f300
	var c character
	switch {
	case r >= firstEmoji && unicode.Is(unicode.So, r):
		return &character{stands, string(r)}
	case r == '\u00ad' || unicode.Is(unicode.Variation_Selector, r):
		return &character{role: modifies}
	case unicode.IsMark(r), r == 'ﾞ', r == 'ﾟ', 0x1160 <= r && r <= 0x11ff: // the last end a Korean syllable that was taken apart
		c.role = modifies
	case !unicode.IsLetter(r) && !unicode.IsNumber(r):
		return &c
	case unicode.In(r, unspaced...):
		c.role = stands
	default:
		c.role = spells
	}
	c.folded = plainLetters.Replace(strings.Map(func(r rune) rune {
		if unicode.Is(accents, r) || !unicode.In(r, unicode.L, unicode.N, unicode.M) {
			return -1
		}
		return r
	}, norm.NFKD.String(cases.Fold().String(norm.NFKD.String(string(r))))))
	if c.folded == "" {
		c.role = modifies
	}
	return &c
}
