package demo

import (
	"slices"
	"strings"
)

// A workingCopy is a task's file as one session has left it, so that each edit fits the one before.
type workingCopy struct {
	code
	made int
	last patch
}

// A patch is an edit that was made, with the lines around it.
type patch struct {
	replacement
	start         int      // the number of its first line
	before, after int      // how many lines it spans
	lines         []string // each begins with +, - or a space
}

// edit makes the next edit. When none is left, the last is undone and redone in turn.
func (w *workingCopy) edit() patch {
	r := replacement{old: w.last.new, new: w.last.old}
	if w.made < len(w.edits) {
		r = w.edits[w.made]
	}
	head, tail, _ := strings.Cut(w.text, r.old)
	above, removed, added, below := signed(" ", head), signed("-", r.old), signed("+", r.new), signed(" ", tail)
	skipped := max(len(above)-3, 0)
	lines := slices.Concat(above[skipped:], removed, added, below[:min(len(below), 3)])
	w.last = patch{r, skipped + 1, len(lines) - len(added), len(lines) - len(removed), lines}
	w.text = head + r.new + tail
	w.made++
	return w.last
}

// signed returns the lines of text as a diff has them.
func signed(sign, text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, sign+strings.TrimSuffix(line, "\n"))
	}
	return lines
}
