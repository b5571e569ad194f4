package store

import (
	"fmt"
	"slices"
	"strings"
)

// readAhead holds what PostgreSQL has answered to queries that are yet to be made.
type readAhead struct {
	// rehearsing says that queries are only collected, and give no rows, and that writes do nothing.
	rehearsing bool
	answers    map[string][][]any // by questionOf
	// wrote says that something was written since, and written holds the texts and numbers that were.
	wrote   bool
	written map[any]bool
}

// together runs some reads in one round trip. For a remote database it first rehearses them, so
// reads must bear running twice. A query that depends on the rows of another costs a trip of its own.
func (t *tx) together(reads func()) {
	t.foresee(reads)
	reads()
	t.ahead = readAhead{}
}

// lastly is together for the last reads of a read-only transaction, which it ends in the same round trip.
func (t *tx) lastly(reads func()) {
	if t.rehearse(reads) {
		t.outbox.batch.Queue(`COMMIT`)
		t.fail(t.send())
	}
	reads()
	t.ahead = readAhead{}
}

// foresee sends the queries of reads in one round trip, and keeps their answers until the next write.
//
// An answer of no rows lasts longer: until one of its arguments is written, other than this machine's
// id. So a query that is to be made after a write must be a plain look-up of its arguments.
func (t *tx) foresee(reads func()) {
	if t.rehearse(reads) {
		t.fail(t.send())
	}
}

// rehearse puts the queries of reads in the outbox, and reports whether there are any.
func (t *tx) rehearse(reads func()) bool {
	if !t.remote || t.err != nil {
		return false
	}
	t.ahead = readAhead{rehearsing: true, answers: map[string][][]any{}, written: map[any]bool{}}
	reads()
	t.ahead.rehearsing = false
	return len(t.ahead.answers) > 0
}

// ask is a query in a rehearsal. It leaves out a write that gives rows.
func (t *tx) ask(query string, values []any) {
	question, answers := questionOf(query, values), t.ahead.answers
	if _, asked := answers[question]; asked || !isSelect(query) {
		return
	}
	answers[question] = nil
	t.enqueueQuery(query, values, func(row []any) { answers[question] = append(answers[question], row) })
}

// answer returns the rows of a query, if they are known and still true.
func (a *readAhead) answer(query string, values []any, machine string) (rows [][]any, known bool) {
	if len(a.answers) == 0 {
		return nil, false
	}
	rows, known = a.answers[questionOf(query, values)]
	if !known || !a.wrote {
		return rows, known
	}
	sought := slices.DeleteFunc(slices.Clone(values), func(value any) bool { return value == machine })
	return nil, len(rows) == 0 && len(sought) > 0 && !slices.ContainsFunc(sought, func(value any) bool {
		return !isKey(value) || a.written[value]
	})
}

// noteStatement takes note of what a statement may write.
func (a *readAhead) noteStatement(query string, values []any) {
	if len(a.answers) == 0 || isSelect(query) {
		return
	}
	if strings.Contains(query, `SELECT`) { // it may write more than its arguments
		a.answers = nil
		return
	}
	a.wrote = true
	for _, value := range values {
		if isKey(value) {
			a.written[value] = true
		}
	}
}

func isKey(value any) bool {
	switch value.(type) {
	case string, int64:
		return true
	}
	return false
}

func isSelect(query string) bool { return strings.HasPrefix(strings.TrimSpace(query), `SELECT`) }

func questionOf(query string, values []any) string { return fmt.Sprintf("%s%#v", query, values) }
