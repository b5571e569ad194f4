package cli

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	columnGap    = 2
	widestColumn = 36 // on a terminal, of any but the last
	leastColumn  = 18 // to which one is cut, so that ids, times and figures never are
	leastLast    = 20
)

// table prints rows in columns: whole into a pipe, and fitted to the width of a terminal. A row's last cell takes
// the rest of the line, so a row of one cell is a heading. The columns of figures are aligned to the right.
func (a *app) table(rows [][]string, figures ...int) {
	printf(a.Stdout, "%s", formatTable(rows, terminalWidth(a.Stdout), figures))
}

// formatTable cuts text that is too wide for limit, unless that is zero. Columns that still do not fit go on a further line.
func formatTable(rows [][]string, limit int, figures []int) string {
	var widths []int // of the cells that are not last
	last := 0
	for _, row := range rows {
		for i := range row {
			row[i] = oneLine(row[i])
			if i < len(row)-1 {
				widths = append(widths, make([]int, max(i+1-len(widths), 0))...)
				widths[i] = max(widths[i], ansi.StringWidth(row[i]))
			}
		}
	}
	for _, row := range rows {
		if len(row) > len(widths) {
			last = max(last, ansi.StringWidth(row[len(row)-1]))
		}
	}
	if limit > 0 {
		widths = narrowed(widths, last, limit)
	}
	var out strings.Builder
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			width, isLast := min(last, leastLast), i == len(row)-1
			if !isLast {
				width = widths[i]
				cell = ansi.Truncate(cell, width, "…")
			}
			if limit > 0 && i > 0 && width > 0 && ansi.StringWidth(line)+width > limit {
				out.WriteString(tableLine(line, limit))
				line = padded("", columnGap)
			}
			if slices.Contains(figures, i) {
				cell = padded("", width-ansi.StringWidth(cell)) + cell
			}
			line += cell
			if !isLast && width > 0 {
				line += padded("", width-ansi.StringWidth(cell)+columnGap)
			}
		}
		if len(row) == 1 {
			out.WriteString(ansi.Wrap(line, limit, "") + "\n")
		} else {
			out.WriteString(tableLine(line, limit))
		}
	}
	return out.String()
}

// narrowed cuts the widest columns until the last has its share of the line. If it would have too little even then, and
// so gets a line of its own, they are cut only to fit theirs.
func narrowed(widths []int, last, limit int) []int {
	cutTo := func(room int) (cut []int, used int) {
		for most := widestColumn; ; most-- {
			cut, used = slices.Clone(widths), 0
			for i := range cut {
				cut[i] = min(cut[i], most)
				used += cut[i] + min(cut[i], 1)*columnGap
			}
			if used <= room || most == leastColumn {
				return cut, used
			}
		}
	}
	cut, used := cutTo(limit - min(last, max(leastLast, limit/3)))
	if used+min(last, leastLast) > limit {
		cut, _ = cutTo(limit + columnGap)
	}
	return cut
}

// tableLine returns "" for a line that has only empty cells.
func tableLine(line string, limit int) string {
	line = strings.TrimRight(line, " ")
	if line == "" {
		return ""
	} else if limit > 0 {
		line = ansi.Truncate(line, limit, "…")
	}
	return line + "\n"
}
