package store

import (
	"errors"
	"fmt"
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
		{"notify_log", `id, ts, session_id, kind, title, body, result, reason, channel, target`, `session_id = ?`},
	}
	conversationTables = []sessionTable{
		{"chunks", `session, first_seq, last_seq, size, data`, `session = ?`},
		{"calls", `session, seq, call_key, result_seq`, `session = ?`},
		{"anchors", `session, anchor`, `session = ?`},
		{"cursors", `stream, ` + cursorColumns, `stream = ?`},
	}
	ourTimeline = []sessionTable{{"timeline", `id, machine, ` + entryColumns, `session_id = ? AND machine = ?`}}
)

const actColumns = `session_id, ts, device_id, device_name, decision, ask_id, summary, text`

func (t *tx) stash(tables []sessionTable, r *row) ([]byte, error) {
	all := map[string]stashed{}
	for _, table := range tables {
		args := []any{r.ID, t.machine.ID}[:strings.Count(table.condition, "?")]
		if table.condition == `session = ?` {
			args[0] = r.key
		}
		values, err := t.selectValues(table.name, table.columns, table.condition, args...)
		if err != nil {
			return nil, err
		}
		all[table.name] = stashed{Columns: table.columns, Values: values}
	}
	return cbor.Marshal(all)
}

var stashDecoding, _ = cbor.DecOptions{MaxArrayElements: 1<<31 - 1, IntDec: cbor.IntDecConvertSignedOrFail}.DecMode()

// unstash puts a session's rows back. If another machine has stored it since, that stays,
// and gains only the timeline and the answers.
func (t *tx) unstash(id string, stashes ...[]byte) error {
	all := map[string]stashed{}
	for _, data := range stashes {
		if len(data) > 0 {
			if err := stashDecoding.Unmarshal(data, &all); err != nil {
				return fmt.Errorf("%w: hidden session %s: %w", errDamaged, id, err)
			}
		}
	}
	put := func(tables ...string) (err error) {
		for _, table := range tables {
			if err == nil {
				err = t.insertValues(table, all[table].Columns, all[table].Values)
			}
		}
		return err
	}
	if err := put("timeline", "acts", "notify_log"); err != nil {
		return err
	}
	if _, err := t.row(id); !errors.Is(err, session.ErrNotFound) || len(all["sessions"].Values) == 0 {
		if errors.Is(err, session.ErrNotFound) {
			return nil
		}
		return err
	}
	if err := put("sessions", "cursors"); err != nil {
		return err
	}
	r, err := t.row(id)
	if err != nil {
		return err
	}
	whole := all["chunks"].Columns != "" // a snapshot leaves the conversation to the originals
	r.saved = (session.Session{})
	if !whole {
		r.ForgetMessages()
	}
	if err := errors.Join(t.clearLostGroup(r), t.save(r), t.unstashFigures(id, all["session_stats"], whole)); err != nil {
		return err
	}
	for _, table := range []string{"chunks", "calls", "anchors"} {
		for values := range all[table].rows() {
			values[0] = r.key
		}
	}
	if err := put("chunks", "calls", "anchors"); err != nil {
		return err
	}
	for chunk := range all["chunks"].rows() {
		last, _ := chunk[2].(int64)
		size, _ := chunk[3].(int64)
		if err := t.addText(r.key, int(last), int(size)); err != nil {
			return err
		}
	}
	if family, err := t.family(r.key); err != nil || len(family) == 1 {
		return err
	}
	return t.settle([]int64{r.key})
}

func (s stashed) rows() func(func([]any) bool) {
	return slices.Chunk(s.Values, strings.Count(s.Columns, ",")+1)
}

func (t *tx) unstashFigures(id string, figures stashed, ofMessagesToo bool) error {
	for values := range figures.rows() {
		day, _ := values[0].(int64)
		client, _ := values[1].(string)
		directory, _ := values[2].(string)
		packed, _ := values[3].([]byte)
		cells, err := unpackTotals(day, packed)
		if !ofMessagesToo {
			cells = cells.timeOnly()
		}
		if err := errors.Join(err, t.addFigures(id, scope{client, directory}, cells)); err != nil {
			return err
		}
	}
	return nil
}
