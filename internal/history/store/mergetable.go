package store

import (
	"database/sql"
	"slices"
	"strings"
)

// plainTable is one whose rows are copied from a Source as they are, by the columns that both have.
type plainTable struct {
	name string
	// wanted is what a row, named r, must be like. It must also have a key that is not taken.
	wanted string
	holds  string // for the user; empty if nobody would miss it
	// beforeSessions is set if it decides what becomes of a session's row, and ofDamagedOnly
	// if an older copy of it is of no use. ofChoices is set if a row goes only because the user says so.
	beforeSessions, ofDamagedOnly, ofChoices bool
}

const (
	notKeptOut = `r.session_id NOT IN (SELECT id FROM tombstones)`
	// An entry may have been handed from a placeholder to its session since.
	newEntry = `NOT EXISTS (SELECT 1 FROM timeline e WHERE e.ts = r.ts AND e.from_status = r.from_status AND e.to_status = r.to_status
		AND e.reason = r.reason AND (e.session_id = r.session_id OR e.pane = r.pane AND e.pane <> ''))`
)

// plainTables, with the sessions and their figures, are all that the originals cannot give again.
var plainTables = []plainTable{
	{name: "revocations", wanted: `r.device_id NOT IN (SELECT id FROM devices)`, beforeSessions: true},
	{name: "tombstones", wanted: `r.id NOT IN (SELECT id FROM sessions) AND (r.filing = '' OR json_valid(r.filing))`, beforeSessions: true},
	{name: "session_groups", holds: "groups", beforeSessions: true, ofChoices: true},
	{name: "hidden", wanted: `(SELECT MIN(cause) FROM tombstones x WHERE x.id = r.id) <> 'deleted'`},
	{name: "retention"},
	{name: "timeline", wanted: notKeptOut + ` AND ` + newEntry, holds: "timeline entries"},
	{name: "gaps"},
	{name: "partial_spans", wanted: `r.session_id NOT IN (SELECT id FROM tombstones WHERE cause = 'deleted')`},
	{name: "acts", wanted: notKeptOut, holds: "the record of answers"},
	{name: "prompts", wanted: notKeptOut, holds: "queued prompts", ofChoices: true},
	{name: "receipts"},
	{name: "limits", wanted: `json_valid(r.windows)`},
	{name: "alerts"},
	{name: "devices", wanted: `r.id NOT IN (SELECT device_id FROM revocations)`, holds: "paired devices"},
	{name: "push_key", holds: "push notifications, which must then be turned on again in each browser"},
	{name: "push_subscriptions", wanted: `r.device_id = '' OR r.device_id IN (SELECT id FROM devices)`, ofChoices: true},
	{name: "notify_mutes", holds: "muted folders", ofChoices: true},
	{name: "notify_log", wanted: notKeptOut, ofDamagedOnly: true},
	{name: "notify_marks", wanted: notKeptOut + ` AND json_valid(r.asks)`, ofDamagedOnly: true},
	{name: "files", ofDamagedOnly: true},
	{name: "unscrubbed", ofDamagedOnly: true},
}

// copyTable adds the rows of a table that t lacks, as this machine's.
func (t *tx) copyTable(from *Source, table *plainTable) error {
	var c column
	columns, err := collect(t, `SELECT name, type, "notnull" OR pk > 0 FROM pragma_table_info(?)`, []any{table.name}, &c, &c.name, &c.kind, &c.required)
	if err != nil {
		return err
	}
	columns = slices.DeleteFunc(columns, func(c column) bool { return !from.has(table.name, c.name) })
	if len(columns) == 0 {
		from.partial[table.name] = true
		return nil
	}
	var names, given, taken []string
	var values []any
	for _, c := range columns {
		names, given, values = append(names, c.name), append(given, `? AS `+c.name), append(values, c.holder())
		switch {
		case c.name == "machine":
			taken = append(taken, `IIF(machine = '', '', me)`)
		case c.name == "id" && table.name == "timeline": // it keeps its id if it can
			taken = append(taken, `IIF(r.id IN (SELECT id FROM timeline), NULL, r.id)`)
		case c.name == "resume_by":
			taken = append(taken, `0`)
		default:
			taken = append(taken, c.name)
		}
	}
	insert := `INSERT OR IGNORE INTO ` + table.name + ` (` + strings.Join(names, ", ") + `) SELECT ` + strings.Join(taken, ", ") +
		` FROM (SELECT ` + strings.Join(given, ", ") + `, ? AS me) r`
	if table.wanted != "" {
		insert += ` WHERE ` + table.wanted
	}
	args := append(slices.Clone(values), t.machine.ID)
	return from.Each(table.name, strings.Join(names, ","), values, func() error {
		t.exec(insert, args...)
		return t.err
	})
}

// holder returns something to scan a value of c into, which refuses one of another type.
func (c column) holder() any {
	switch {
	case c.kind == "TEXT":
		return new(string)
	case c.kind == "BLOB":
		return new([]byte)
	case c.required:
		return new(int64)
	default:
		return new(sql.NullInt64)
	}
}
