package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// A snippet has up to this many characters, of which so many come before the match.
	snippetLength, leadLength = 220, 60
	snippetBytes              = snippetLength * utf8.UTFMax
)

// Snippet is one line of text, in parts.
type Snippet []Part

// Part is a stretch of a Snippet.
type Part struct {
	Text  string
	Match bool
}

func (s Snippet) String() string {
	var line strings.Builder
	for _, part := range s {
		line.WriteString(part.Text)
	}
	return line.String()
}

func snippet(text string, focus span, marks []span) Snippet {
	shown := around(text, focus)
	slices.SortFunc(marks, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var parts Snippet
	var part strings.Builder
	match, gap := false, false
	put := func(r rune, marked bool) {
		if marked != match && part.Len() > 0 {
			parts = append(parts, Part{part.String(), match})
			part.Reset()
		}
		match = marked
		part.WriteRune(r)
	}
	if shown.start > 0 {
		put('…', false)
	}
	for i, r := range text[shown.start:shown.end] {
		at := shown.start + i
		for len(marks) > 0 && marks[0].end <= at {
			marks = marks[1:]
		}
		if unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			gap = part.Len() > 0
			continue
		}
		marked := len(marks) > 0 && marks[0].start <= at
		if gap {
			put(' ', marked && match && marks[0].start < at)
		}
		put(r, marked)
		gap = false
	}
	if shown.end < len(text) {
		put('…', false)
	}
	return append(parts, Part{part.String(), match})
}

// around returns the stretch to show for focus. It is cut at spaces, where some are near.
func around(text string, focus span) span {
	const near = 20
	shown, length := span{focus.start, focus.start}, 0
	for ; length < leadLength && shown.start > 0; length++ {
		_, size := utf8.DecodeLastRuneInString(text[:shown.start])
		shown.start -= size
	}
	for ; length < snippetLength && shown.end < len(text); length++ {
		_, size := utf8.DecodeRuneInString(text[shown.end:])
		shown.end += size
	}
	if i := strings.IndexAny(text[shown.start:focus.start], " \t\n"); shown.start > 0 && 0 <= i && i < near {
		shown.start += i + 1
	}
	if i := strings.LastIndexAny(text[:shown.end], " \t\n"); shown.end < len(text) && i >= max(focus.end, shown.end-near) {
		shown.end = i
	}
	return shown
}
