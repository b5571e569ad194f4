package store

import (
	"slices"
	"strings"
)

// selectValues returns the values of the rows that a condition selects, row after row.
func (t *tx) selectValues(table, columns, condition string, args ...any) (all []any, err error) {
	values := make([]any, strings.Count(columns, ",")+1)
	dest := make([]any, len(values))
	for i := range dest {
		dest[i] = &values[i]
	}
	err = t.each(`SELECT `+columns+` FROM `+table+` WHERE `+condition, args, dest, func() error {
		all = append(all, values...)
		return nil
	})
	return all, err
}

// insertValues inserts what selectValues gave, less the rows whose key is taken.
func (t *tx) insertValues(table, columns string, all []any) {
	const atOnce = 32
	width := strings.Count(columns, ",") + 1
	one := `(` + marks(width) + `)`
	for some := range slices.Chunk(all, atOnce*width) {
		t.exec(`INSERT INTO `+table+` (`+columns+`) VALUES `+one+strings.Repeat(`, `+one, len(some)/width-1)+
			` ON CONFLICT DO NOTHING`, some...)
	}
}

// copyRows copies the rows of a table that a condition with one argument selects, less
// those whose key is taken. The first columns get the values in instead.
func copyRows(from, to *tx, table, columns, condition string, arg any, instead ...any) {
	all, err := from.selectValues(table, columns, condition, arg)
	to.fail(err)
	for values := range slices.Chunk(all, strings.Count(columns, ",")+1) {
		copy(values, instead)
	}
	to.insertValues(table, columns, all)
}
