package store

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"whowaits/internal/session"
)

// A stash is the rows that one session had in some tables, as a CBOR map from each
// table's name to a stashed. It is a stored format, and so names its columns.
type stashed struct {
	_       struct{} `cbor:",toarray"`
	Columns string
	Values  []any // row after row
}

// sessionTable is a table that has rows of sessions, which a condition selects by id or by key.
type sessionTable struct {
	name, columns, condition string
}

var (
	factTables = []sessionTable{
		{"sessions", rowColumns + `, listed, pinned, haystack`, `id = ?`},
		{"session_stats", `day, client, directory, sheet`, `session_id = ?`},
		{"timeline", `id, machine, ` + entryColumns, `session_id = ?`},
		{"acts", actColumns, `session_id = ?`},
		{"prompts", promptColumns, `session_id = ?`},
		{"notify_log", `id, ts, session_id, kind, title, body, result, reason, channel, target`, `session_id = ?`},
	}
	conversationTables = []sessionTable{
		{"chunks", `session, first_seq, last_seq, size, data`, `session = ?`},
		{"calls", `session, seq, call_key, result_seq`, `session = ?`},
		{"edits", editColumns, `session = ?`},
		{"anchors", `session, anchor`, `session = ?`},
		{"cursors", `stream, ` + cursorColumns, `stream = ?`},
	}
	ourTimeline = []sessionTable{{"timeline", `id, machine, ` + entryColumns, `session_id = ? AND machine = ?`}}
)

const actColumns = `session_id, ts, device_id, device_name, decision, ask_id, summary, text`

// stash returns the rows that r has in some tables. If any cannot be read, the transaction fails.
func (t *tx) stash(tables []sessionTable, r *row) []byte {
	all := map[string]stashed{}
	for _, table := range tables {
		args := []any{r.ID, t.machine.ID}[:strings.Count(table.condition, "?")]
		if table.condition == `session = ?` {
			args[0] = r.key
		}
		values, err := t.selectValues(table.name, table.columns, table.condition, args...)
		t.fail(err)
		all[table.name] = stashed{Columns: table.columns, Values: values}
	}
	data, err := cbor.Marshal(all)
	t.fail(err)
	return data
}

var stashDecoding, _ = cbor.DecOptions{MaxArrayElements: 1<<31 - 1, IntDec: cbor.IntDecConvertSignedOrFail}.DecMode()

// unstash puts a session's rows back. If another machine has stored it since, that stays,
// and gains only the timeline, the answers and the queue.
func (t *tx) unstash(id string, stashes ...[]byte) error {
	all := map[string]stashed{}
	for _, data := range stashes {
		if len(data) > 0 {
			if err := stashDecoding.Unmarshal(data, &all); err != nil {
				return fmt.Errorf("%w: hidden session %s: %w", errDamaged, id, err)
			}
		}
	}
	put := func(tables ...string) {
		for _, table := range tables {
			t.insertValues(table, all[table].Columns, all[table].Values)
		}
	}
	put("timeline", "acts", "prompts", "notify_log")
	if present, err := t.rowOrBlank(id); err != nil || present.key != 0 || len(all["sessions"].Values) == 0 {
		return err
	}
	put("sessions", "cursors")
	r, err := t.row(id)
	if err != nil {
		return err
	}
	whole := all["chunks"].Columns != "" // a snapshot leaves the conversation to the originals
	r.saved = session.Session{}
	if !whole {
		r.ForgetMessages()
	}
	t.clearLostGroup(r)
	t.save(r)
	t.unstashFigures(id, all["session_stats"], whole)
	for _, table := range []string{"chunks", "calls", "edits", "anchors"} {
		for values := range all[table].rows() {
			values[0] = r.key
		}
	}
	put("chunks", "calls", "edits", "anchors")
	for chunk := range all["chunks"].rows() {
		last, _ := chunk[2].(int64)
		size, _ := chunk[3].(int64)
		t.addText(r.key, int(last), int(size))
	}
	family, err := t.family(r.key)
	if len(family) > 1 {
		t.recount([]int64{r.key})
	}
	return err
}

func (s stashed) rows() iter.Seq[[]any] {
	return slices.Chunk(s.Values, strings.Count(s.Columns, ",")+1)
}

func (t *tx) unstashFigures(id string, figures stashed, ofMessagesToo bool) {
	for values := range figures.rows() {
		day, _ := values[0].(int64)
		client, _ := values[1].(string)
		directory, _ := values[2].(string)
		packed, _ := values[3].([]byte)
		cells, err := unpackTotals(day, packed)
		t.fail(err)
		if !ofMessagesToo {
			cells = cells.timeOnly()
		}
		t.addFigures(id, scope{client, directory}, cells)
	}
}
