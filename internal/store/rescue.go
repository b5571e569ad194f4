package store

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"whowaits/internal/session"
	"whowaits/internal/store/salvage"
)

// keptTables are those that Rescue copies. All the others are worked out from them.
var keptTables = []struct {
	name string
	// strays is off where another table has rows of the same shape, and where a deleted
	// row must never come back.
	strays bool
	holds  string // for the user; empty if nobody would miss it
}{
	{"machines", false, ""},
	{"tombstones", true, "the record of deleted sessions, which come back if they have a transcript"},
	{"session_groups", true, "groups"},
	{"sessions", true, "sessions that have no transcript, and the filing of others"},
	{"chunks", true, ""},
	{"anchors", false, ""},
	{"session_stats", true, "the figures of time spent"},
	{"files", true, ""},
	{"cursors", true, ""},
	{"originals", false, ""},
	{"hidden", false, ""},
	{"retention", false, ""},
	{"timeline", true, "timeline entries"},
	{"acts", true, "the record of answers"},
	{"devices", false, "paired devices, which must be paired again"},
	{"push_key", false, "the key for push notifications, which must be turned on again in each browser"},
	{"push_subscriptions", false, "push subscriptions"},
	{"notify_marks", true, ""},
	{"notify_log", true, "the log of notifications"},
	{"notify_mutes", true, "muted folders"},
}

// Rescue makes a new SQLite archive at to of all that can be read of the damaged one at
// from, which it does not change, and which this process must not have open. Each
// transcript that still exists is then read again from its start.
func Rescue(ctx context.Context, from, to string, machine session.Machine) (losses Losses, err error) {
	damaged, err := salvage.Open(from, pageSize)
	if err != nil {
		return losses, err
	}
	defer func() { _ = damaged.Close() }()
	if err := refuseNewer(versionOf(damaged)); err != nil {
		return losses, err
	}
	s, err := Open(ctx, to, machine)
	if err != nil {
		return losses, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	m := mending{Store: s, whole: map[string]bool{}}
	var allNamed bool
	if m.ids, allNamed = idsOf(damaged, false); !allNamed {
		m.strayIDs, _ = idsOf(damaged, true)
	}
	for _, table := range keptTables {
		if m.whole[table.name], err = damaged.Copy(ctx, s.writer.db, table.name, table.strays); err != nil {
			return losses, err
		}
		// With all their ids known, the sessions that were harmed are named one by one.
		if !m.whole[table.name] && table.holds != "" && (table.name != "sessions" || !allNamed) {
			m.Kinds = append(m.Kinds, table.holds)
		}
	}
	if damaged.LogDamaged() {
		m.Kinds = append(m.Kinds, "the changes made just before the last stop, such as the revoking of a device")
	}
	m.ReadError = damaged.ReadError()
	if err := m.run(ctx); err != nil {
		return losses, fmt.Errorf("rebuild the archive: %w", err)
	}
	return m.Losses, nil
}

// versionOf returns the latest migration that a damaged archive is known to have had.
func versionOf(f *salvage.File) (version int64) {
	columns := []salvage.Column{{Rowid: true, Integer: true}, {Integer: true}, {Integer: true}, {}}
	_, _ = f.Rows(salvage.Table{Name: "goose_db_version", Columns: columns}, func(row []any) error {
		applied, _ := row[1].(int64)
		version = max(version, applied)
		return nil
	})
	return version
}

// idsOf returns sessions' ids by key, from an index that may outlive their rows. Strays may
// be another index's, so an id or a key that comes with two partners is left out.
func idsOf(f *salvage.File, strays bool) (ids map[int64]string, whole bool) {
	ids = map[int64]string{}
	keys, doubtful := map[string]int64{}, map[int64]bool{}
	index := salvage.Table{Name: "sqlite_autoindex_sessions_1", Keyed: true, Strays: strays, Columns: []salvage.Column{{}, {Integer: true}}}
	whole, _ = f.Rows(index, func(row []any) error {
		id, _ := row[0].(string)
		key, _ := row[1].(int64)
		if ids[key] != "" && ids[key] != id {
			doubtful[key] = true
		}
		if keys[id] != 0 && keys[id] != key {
			doubtful[key], doubtful[keys[id]] = true, true
		}
		ids[key], keys[id] = id, key
		return nil
	})
	maps.DeleteFunc(ids, func(key int64, _ string) bool { return doubtful[key] })
	return ids, whole
}

// LastMachine returns the id of the machine that the SQLite archive at path has met
// last, or "". This process must not have it open.
func LastMachine(path string) (id string) {
	f, err := salvage.Open(path, pageSize)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	_, _ = f.Rows(salvage.Table{Name: "machines", Columns: []salvage.Column{{}, {}}}, func(row []any) error {
		id, _ = row[0].(string)
		return nil
	})
	return id
}
