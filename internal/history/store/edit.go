package store

import "whowaits/internal/session"

const editColumns = `session, seq, path`

// appendEdits adds to some values of editColumns a row for each file that a call has changed.
func appendEdits(values []any, r *row, seq int, call, result *session.Message) []any {
	for _, edit := range editsMade(call, result) {
		for _, file := range [...]string{edit.Path, edit.MovedTo()} {
			if file != "" {
				values = append(values, r.key, seq, string(keyOf(tidyPath(file, r.Directory))))
			}
		}
	}
	return values
}

// reindexEdits records anew what some stored calls have changed, each going by the result that it names.
func (t *tx) reindexEdits(r *row, calls []callRow) {
	messages := t.conversationOf(r)
	for _, c := range calls {
		call, err := messages.at(c.seq)
		t.fail(err)
		result, err := messages.at(c.result)
		t.fail(err)
		if t.err != nil {
			return
		}
		t.exec(`DELETE FROM edits WHERE session = ? AND seq = ?`, r.key, c.seq)
		t.insertValues("edits", editColumns, appendEdits(nil, r, c.seq, &call.Message, &result.Message))
	}
}

// editingCalls returns the calls of a session that have changed a file.
func (t *tx) editingCalls(key int64) []callRow {
	var c callRow
	calls, err := collect(t, `
		SELECT seq, result_seq FROM calls WHERE session = ? AND seq IN (SELECT seq FROM edits WHERE session = ?) ORDER BY seq`,
		[]any{key, key}, &c, &c.seq, &c.result)
	t.fail(err)
	return calls
}
