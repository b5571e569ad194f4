package changes

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"whowaits/internal/session"
)

// contextLines is how many unchanged lines a hunk has around a change, at most.
const contextLines = 3

// row is a line of a diff.
type row struct {
	mark byte
	text string
}

// diff returns the net change. Each run of known lines is compared by itself, as no edit has touched those between.
func (t *text) diff() (hunks []session.Hunk) {
	oldAt, newAt := 0, 0
	for end := range len(t.now) + 1 {
		oldEnd := len(t.before)
		if end < len(t.now) {
			if t.now[end].text != "" {
				continue
			}
			oldEnd = t.now[end].origin - 1
		}
		if oldAt < oldEnd || newAt < end {
			rows := followed(t.before[:oldEnd], oldAt, t.now[newAt:end])
			if t.edits > 1 && putsBack(rows) {
				rows = shortest(rows)
			}
			hunks = append(hunks, hunksOf(rows, oldAt, newAt)...)
		}
		oldAt, newAt = oldEnd+1, end+1
	}
	return hunks
}

// followed returns the diff of before[at:] and now in which the lines that no edit has replaced are unchanged.
func followed(before []string, at int, now []line) (rows []row) {
	rows = make([]row, 0, len(before)-at+len(now))
	for {
		kept, removed := slices.IndexFunc(now, func(l line) bool { return l.origin != 0 }), before[at:]
		added := now
		if kept >= 0 {
			added, removed = now[:kept], before[at:now[kept].origin-1]
		}
		for _, text := range removed {
			rows = append(rows, row{'-', text})
		}
		for _, l := range added {
			rows = append(rows, row{'+', l.text})
		}
		if kept < 0 {
			return rows
		}
		rows, at, now = append(rows, row{' ', now[kept].text}), now[kept].origin, now[kept+1:]
	}
}

// putsBack reports whether rows add a line that they also remove. If not, no diff is shorter.
func putsBack(rows []row) bool {
	removed := map[string]bool{}
	for _, r := range rows {
		if r.mark == '-' {
			removed[r.text] = true
		}
	}
	return slices.ContainsFunc(rows, func(r row) bool { return r.mark == '+' && removed[r.text] })
}

// shortest compares the two sides of rows afresh. The search gives up on texts that
// differ greatly, so rows stay unless it finds fewer.
func shortest(rows []row) []row {
	var before, after []string
	for _, r := range rows {
		if r.mark != '+' {
			before = append(before, r.text)
		}
		if r.mark != '-' {
			after = append(after, r.text)
		}
	}
	var fresh []row
	add := func(mark byte, lines []string) {
		for _, l := range lines {
			fresh = append(fresh, row{mark, l})
		}
	}
	at := 0
	for _, d := range lcs.DiffLines(before, after) {
		add(' ', before[at:d.Start])
		add('-', before[d.Start:d.End])
		add('+', after[d.ReplStart:d.ReplEnd])
		at = d.End
	}
	add(' ', before[at:])
	if len(fresh) < len(rows) {
		return fresh
	}
	return rows
}

// hunksOf cuts rows, which follow so many old and new lines, into hunks.
func hunksOf(rows []row, oldAt, newAt int) (hunks []session.Hunk) {
	shown := func(i int) bool {
		return slices.ContainsFunc(rows[max(i-contextLines, 0):min(i+contextLines+1, len(rows))], func(r row) bool { return r.mark != ' ' })
	}
	lines := make([]byte, 0, 4096)
	for i := 0; i < len(rows); {
		if !shown(i) {
			i, oldAt, newAt = i+1, oldAt+1, newAt+1
			continue
		}
		h := session.Hunk{Old: oldAt, New: newAt}
		lines = lines[:0]
		for ; i < len(rows) && shown(i); i++ {
			text, ended := strings.CutSuffix(rows[i].text, "\n")
			lines = append(append(append(lines, rows[i].mark), text...), '\n')
			if rows[i].mark != '+' {
				oldAt, h.OldUnended = oldAt+1, !ended
			}
			if rows[i].mark != '-' {
				newAt, h.NewUnended = newAt+1, !ended
			}
		}
		// As in a unified diff, a side with no lines has the number of the line above.
		h.Old, h.New, h.Lines = min(h.Old+1, oldAt), min(h.New+1, newAt), string(lines)
		hunks = append(hunks, h)
	}
	return hunks
}
