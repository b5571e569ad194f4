package session

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Lengths, in characters.
const (
	TitleLength   = 200
	SummaryLength = 300
	pathLength    = 4096
)

// Clean replaces NUL and invalid UTF-8, which databases and JSON refuse.
func Clean(s string) string {
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, "\uFFFD")
	}
	return strings.ReplaceAll(s, "\x00", "\uFFFD")
}

// Cut returns a copy of at most n characters of s, and "…" if there were more.
// The copy lets a large s be collected.
func Cut(s string, n int) string {
	for i := range s {
		n--
		if n < 0 {
			return s[:i] + "…"
		}
	}
	return strings.Clone(s)
}

// Excerpt returns the start of s on one line, cut to n characters.
func Excerpt(s string, n int) string {
	var out strings.Builder
	gap := false
	for _, r := range Uncoloured(s) {
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			gap = out.Len() > 0
			continue
		}
		if gap {
			n--
		}
		n--
		if n < 0 {
			return out.String() + "…"
		}
		if gap {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		gap = false
	}
	return out.String()
}

// Uncoloured removes escape sequences, which may lie inside a word. Unlike
// ansi.Strip it copies what is between them at once, and one that was cut off
// takes no more than its line.
func Uncoloured(text string) string {
	at := strings.IndexByte(text, ansi.ESC)
	if at < 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for ; at >= 0; at = strings.IndexByte(text, ansi.ESC) {
		out.WriteString(text[:at])
		sequence, _, _, _ := ansi.DecodeSequence(text[at:], ansi.NormalState, nil)
		sequence, _, _ = strings.Cut(sequence, "\n")
		text = text[at+max(len(sequence), 1):]
	}
	out.WriteString(text)
	return out.String()
}

// Plural counts things whose plural ends in s: "1 call", "2 calls".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
