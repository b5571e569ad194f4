package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"whowaits/internal/session"
)

// mendBatch is how many sessions one transaction of a mending takes.
const mendBatch = 64

// mending makes a sound archive of the rows that were copied from a damaged one.
type mending struct {
	*Store
	Losses
	whole         map[string]bool  // by table
	ids, strayIDs map[int64]string // by key
	unsure        []int64          // the sessions whose families must be counted again
}

func (m *mending) run(ctx context.Context) error {
	const keys = `SELECT key FROM sessions`
	if err := m.write(ctx, m.prune); err != nil {
		return err
	}
	if err := eachOf(ctx, m, `SELECT DISTINCT session_id FROM session_stats`, enterFigures); err != nil {
		return err
	}
	if err := eachOf(ctx, m, keys, m.enterSession); err != nil {
		return err
	}
	if err := eachOf(ctx, m, keys+` UNION SELECT session FROM chunks`, m.mendSession); err != nil {
		return err
	}
	// The figures of a session that is lost would be counted again with its transcript's.
	if err := eachOf(ctx, m, `SELECT session_id FROM session_stats EXCEPT SELECT id FROM sessions`, func(t *tx, id string) error {
		t.posting(id).forgetMessages()
		return nil
	}); err != nil {
		return err
	}
	return m.write(ctx, func(t *tx) error {
		if err := m.noteVanished(t); err != nil {
			return err
		}
		return t.settle(m.unsure)
	})
}

// eachOf calls do for each value that query selects, a few to a transaction.
func eachOf[T any](ctx context.Context, m *mending, query string, do func(*tx, T) error) error {
	var all []T
	err := m.read(ctx, func(t *tx) (err error) {
		var one T
		all, err = collect(t, query, nil, &one, &one)
		return err
	})
	for some := range slices.Chunk(all, mendBatch) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			break
		}
		err = m.write(ctx, func(t *tx) error {
			for _, one := range some {
				if err := do(t, one); err != nil {
					return fmt.Errorf("session %v: %w", one, err)
				}
			}
			return nil
		})
	}
	return err
}

// prune drops the rows that make no sense without those that were lost, and has every file read again.
func (m *mending) prune(t *tx) error {
	for _, query := range []string{
		`DELETE FROM chunks WHERE session IN (SELECT key FROM sessions WHERE id IN (SELECT id FROM tombstones))`,
		`DELETE FROM sessions WHERE id IN (SELECT id FROM tombstones) OR key <= 0`,
		`DELETE FROM timeline WHERE session_id IN (SELECT id FROM tombstones WHERE cause = 'deleted')`,
		`DELETE FROM chunks WHERE session <= 0 OR first_seq < 1 OR last_seq < first_seq OR last_seq - first_seq >= MIN(size, 1 << 20)`,
		`DELETE FROM anchors WHERE session NOT IN (SELECT key FROM sessions)`,
		`DELETE FROM push_subscriptions WHERE NOT EXISTS (SELECT 1 FROM push_key) OR device_id <> '' AND device_id NOT IN (SELECT id FROM devices)`,
		`DELETE FROM notify_marks WHERE NOT json_valid(CAST(asks AS TEXT))`,
		`UPDATE tombstones SET filing = '' WHERE NOT json_valid(filing)`,
		`UPDATE sessions SET group_id = '' WHERE group_id <> '' AND group_id NOT IN (SELECT id FROM session_groups)`,
		`UPDATE files SET size = 0, changed = 0`,
		`DELETE FROM cursors WHERE revision <= 0`,
	} {
		if err := t.exec(query); err != nil {
			return err
		}
	}
	return t.exec(`UPDATE cursors SET revision = revision + 1, version = -1`)
}

// enterFigures adds a session's figures to the days' totals.
func enterFigures(t *tx, id string) error {
	accounts, err := t.accounts(id, 0, math.MaxInt32)
	if IsDamage(err) {
		return t.exec(`DELETE FROM session_stats WHERE session_id = ?`, id)
	}
	for day, a := range accounts {
		if err == nil {
			err = t.postDay(day, a.machine, map[place]sheet{a.place: a.counted()})
		}
	}
	return err
}

// enterSession adds a session to the totals, and its title to the texts.
func (m *mending) enterSession(t *tx, key int64) error {
	found, err := t.rows(`WHERE key = ?`, key)
	if err != nil { // a value makes no sense; mendSession makes a row from its messages
		if len(found) > 0 {
			m.ids[key] = found[0].ID
		}
		return t.exec(`DELETE FROM sessions WHERE key = ?`, key)
	}
	r := found[0]
	r.saved = session.Session{}
	return t.save(r)
}

// noteVanished names the sessions of which neither the row nor a message is left.
func (m *mending) noteVanished(t *tx) error {
	if m.whole["sessions"] {
		return nil
	}
	var id string
	ids, err := collect(t, `SELECT stream FROM cursors`, nil, &id, &id)
	if err != nil {
		return err
	}
	ids = slices.AppendSeq(ids, maps.Values(m.ids))
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		r, err := t.rowOrNew(id)
		if errors.Is(err, errDeleted) || err == nil && r.key != 0 {
			continue
		}
		_, transcript, failure := transcriptOf(t, id)
		if err := errors.Join(err, failure); err != nil {
			return err
		}
		m.Sessions = append(m.Sessions, LostSession{ID: id, Record: true, Vanished: true, Transcript: transcript})
	}
	return nil
}
