package changes

import (
	"slices"
	"strings"

	"whowaits/internal/session"
)

// mostLines bounds the memory that a hunk's line number can claim.
const mostLines = 200_000

// text is what edits have shown of a file, before the first and after the latest. Lines
// have their line feeds, and one that no edit has shown is empty.
type text struct {
	before []string
	now    []line
	whole  bool // now is all of the file, and has no empty line
	edits  int
}

type line struct {
	text   string
	origin int // its number in before; zero if it was added
}

// side returns the lines that a hunk has before the change, for the mark -, or after it, for +.
func side(h session.Hunk, mark byte) []string {
	lines := make([]string, 0, strings.Count(h.Lines, "\n"))
	for l := range strings.Lines(h.Lines) {
		if l[0] == ' ' || l[0] == mark {
			lines = append(lines, l[1:])
		}
	}
	if n := len(lines); n > 0 && lines[n-1] != "\n" && (mark == '-' && h.OldUnended || mark == '+' && h.NewUnended) {
		lines[n-1] = strings.TrimSuffix(lines[n-1], "\n")
	}
	return lines
}

func unnumbered(h session.Hunk) bool { return h.Old == 0 && h.New == 0 }

// fits reports whether one edit's hunks are in order, and agree with the lines that are known. Agents
// record white space and line ends loosely.
func (t *text) fits(hunks []session.Hunk) bool {
	end := 0
	for _, h := range hunks {
		old := side(h, '-')
		start := oldStart(h, len(old))
		if start < end || start+len(old) > mostLines || t.whole && start+len(old) > len(t.now) || h.Old == 0 && len(t.now) > 0 {
			return false
		}
		end = start + len(old)
		for i := start; i < min(end, len(t.now)); i++ {
			if known := t.now[i].text; known != "" && strings.TrimSpace(known) != strings.TrimSpace(old[i-start]) {
				return false
			}
		}
	}
	return true
}

// oldStart returns how many lines precede a hunk that has n before the change. One that has none
// names the line above it, though at the top of a file some write 1 for 0.
func oldStart(h session.Hunk, n int) int {
	switch {
	case n > 0:
		return h.Old - 1
	case h.New == 1:
		return 0
	default:
		return h.Old
	}
}

// patch makes an edit that fits.
func (t *text) patch(hunks []session.Hunk) {
	t.edits++
	for _, h := range slices.Backward(hunks) {
		old, added := side(h, '-'), side(h, '+')
		start := oldStart(h, len(old))
		for len(t.now) < start+len(old) {
			t.before = append(t.before, "")
			t.now = append(t.now, line{origin: len(t.before)})
		}
		for i, shown := range old {
			if l := &t.now[start+i]; l.text == "" {
				l.text, t.before[l.origin-1] = shown, shown
			}
		}
		made, at := make([]line, 0, len(added)), start
		for l := range strings.Lines(h.Lines) {
			switch l[0] {
			case '+':
				made = append(made, line{text: added[len(made)]})
			case ' ':
				made = append(made, t.now[at])
				at++
			case '-':
				at++
			}
		}
		t.now = slices.Replace(t.now, start, at, made...)
	}
}

// rewrite replaces all of a whole text.
func (t *text) rewrite(lines []string) {
	t.edits++
	t.now = t.now[:0]
	for _, l := range lines {
		t.now = append(t.now, line{text: l})
	}
}

// replace makes an edit that has no line numbers, if the whole text is known and has just one place for it.
func (t *text) replace(h session.Hunk) bool {
	if !t.whole {
		return false
	}
	old, added := strings.Join(side(h, '-'), ""), strings.Join(side(h, '+'), "")
	if added != "" { // it may be part of a line
		old, added = strings.TrimSuffix(old, "\n"), strings.TrimSuffix(added, "\n")
	}
	content := join(t.now)
	if old == "" || strings.Count(content, old) != 1 {
		return false
	}
	t.rewrite(slices.Collect(strings.Lines(strings.Replace(content, old, added, 1))))
	return true
}

func join(lines []line) string {
	var all strings.Builder
	for _, l := range lines {
		all.WriteString(l.text)
	}
	return all.String()
}
