package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"whowaits/internal/session"
)

const gapNotice = "Part of this conversation was lost here, when the database was damaged"

// remnant is what a damaged file has of one conversation.
type remnant struct {
	was     *row // as it was stored, or just its id
	rowLost bool
	chunks  []int64 // their rowids
	anchors []uint64
	cursor  Cursor
}

// conversations stores again each one that can be read, and what is left of those that have no original.
func (b *rebuilding) conversations(ctx context.Context) error {
	all, err := b.remnants()
	if err != nil {
		return err
	}
	var unsettled []int64
	for some := range slices.Chunk(all, 64) {
		if err := errors.Join(ctx.Err(), b.write(ctx, func(t *tx) error {
			t.quotes.from = b.kept
			for _, left := range some {
				if err := b.conversation(t, left); err != nil && !errors.Is(err, errDeleted) {
					return fmt.Errorf("session %s: %w", left.was.ID, err)
				}
			}
			// Relatives may come in a later transaction.
			unsettled, t.unsettled = append(unsettled, t.unsettled...), nil
			return nil
		})); err != nil {
			return err
		}
	}
	return b.write(ctx, func(t *tx) error {
		t.unsettled = unsettled
		return nil
	})
}

func (b *rebuilding) remnants() ([]*remnant, error) {
	from, byKey, byID := b.damaged.from, map[int64]*remnant{}, map[string]*remnant{}
	add := func(key int64, was *row, rowLost bool) {
		if byID[was.ID] == nil && was.ID != "" {
			byID[was.ID] = &remnant{was: was, rowLost: rowLost}
			if byKey[key] == nil {
				byKey[key] = byID[was.ID]
			}
		}
	}
	for key, was := range b.damaged.rows {
		add(key, was, false)
	}
	var id string
	var key, rowid, anchor int64
	// An index may outlive its rows. The snapshot comes after it, since a key is used again.
	_, err := from.scan(`SELECT id, key FROM sessions INDEXED BY sqlite_autoindex_sessions_1 ORDER BY id`, nil, []any{&id, &key}, func() error {
		add(key, blankRow(session.Clean(id)), true)
		return nil
	})
	for key, was := range b.snapshot.rows {
		if known := byID[was.ID]; known != nil && known.rowLost {
			known.was = was
		} else if was.Messages > 0 {
			add(key, was, true)
		}
	}
	formatOne := b.formatOne()
	var c Cursor
	err = errors.Join(err,
		from.Each("chunks", `rowid, session`, []any{&rowid, &key}, func() error {
			if byKey[key] == nil && formatOne { // a later format has it in an original
				nameless := blankRow(fmt.Sprintf("recovered-%d-%d", session.Now(), key))
				nameless.Archived = true
				add(key, nameless, true)
			}
			if left := byKey[key]; left != nil {
				left.chunks = append(left.chunks, rowid)
			}
			return nil
		}),
		from.Each("anchors", `session, anchor`, []any{&key, &anchor}, func() error {
			if left := byKey[key]; left != nil && !slices.Contains(left.anchors, uint64(anchor)) {
				left.anchors = append(left.anchors, uint64(anchor))
			}
			return nil
		}),
		from.Each("cursors", `stream, revision, path, position, checksum, originals, messages`,
			[]any{&c.Stream, &c.Revision, &c.Path, &c.Position, &c.Checksum, &c.Originals, &c.Messages}, func() error {
				if left := byID[c.Stream]; left != nil && c.Revision > 0 {
					left.cursor = c
				}
				return nil
			}))
	return slices.SortedFunc(maps.Values(byID), func(a, b *remnant) int { return cmp.Compare(a.was.ID, b.was.ID) }), err
}

// messages returns those of a remnant that can be read, by their sequence numbers.
func (b *rebuilding) messages(t *tx, left *remnant) (map[int]session.Message, error) {
	found := map[int]session.Message{}
	for _, rowid := range left.chunks {
		var r run
		var data sql.RawBytes
		if _, err := b.damaged.from.scan(`SELECT first_seq, last_seq, data FROM chunks WHERE rowid = ?`, []any{rowid}, []any{&r.next, &r.last, &data}, func() (err error) {
			r.plain, err = t.codec.unpack(data)
			if err != nil {
				return errEnough
			}
			for r.next > 0 && r.next < 1<<24 && len(r.plain) > 0 {
				var m session.Message
				if r.decode(&m) != nil {
					return errEnough
				}
				found[r.next-1] = m
				err = t.quotes.fill(left.was.ID, &m)
				if err == nil { // a chunk is as large as its texts
					found[r.next-1] = m
				}
			}
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (b *rebuilding) conversation(t *tx, left *remnant) error {
	found, err := b.messages(t, left)
	if err != nil {
		return err
	}
	was, total := left.was, left.was.Messages
	for seq := range found {
		total = max(total, seq)
	}
	r, err := t.rowOrNew(was.ID)
	if err != nil || total == 0 && !left.rowLost {
		return err
	}
	if !left.rowLost && len(found) == was.Messages && total == was.Messages {
		return b.storeWhole(t, r, left, inOrder(found, total, false))
	}
	kept, err := b.kept.Session(was.ID)
	if err != nil {
		return err
	}
	// A cursor with no originals is one that the upgrade has not got to.
	if len(kept.Originals) > 0 && (left.cursor.Path == "" || len(left.cursor.Originals) > 0) {
		return nil
	}
	there, err := t.transcriptIsThere(was.ID, left.cursor.Path)
	if err != nil {
		return err
	}
	if missing := total - len(found); !there && (missing > 0 || total == 0) {
		b.Sessions = append(b.Sessions, LostSession{ID: was.ID, Title: was.DisplayTitle(), Messages: missing})
	}
	if len(found) == 0 {
		return nil
	}
	batch := session.Batch{First: was.StartedAt}
	for _, m := range inOrder(found, total, !there) {
		batch.Add(m)
	}
	if r.key == 0 {
		r.Archived = was.Archived
		t.scan(`
			SELECT client, directory FROM session_stats WHERE session_id = ?
			UNION ALL SELECT client, directory FROM timeline WHERE session_id = ?`, []any{r.ID, r.ID}, &r.Client, &r.Directory)
	}
	r.Provisional, r.SourceMissing = was.Provisional, !there && !was.Provisional
	t.add(r, &batch)
	t.unsettled = append(t.unsettled, r.key)
	t.addAnchors(r.key, left.anchors)
	return t.err
}

// inOrder returns the messages that were found, each at its sequence number, so that it keeps its id.
// Gaps are filled with hidden messages, after a notice if one is asked for.
func inOrder(found map[int]session.Message, total int, notice bool) (all []session.Message) {
	const longestGap = 1 << 16 // a longer one comes of a damaged number
	gap := func(length int) {
		if length > 0 {
			all = append(all, slices.Repeat([]session.Message{{Kind: session.Usage}}, min(length, longestGap))...)
			if notice {
				all[len(all)-min(length, longestGap)] = session.Message{Kind: session.Notice, Text: gapNotice}
			}
		}
	}
	last := 0
	for _, seq := range slices.Sorted(maps.Keys(found)) {
		gap(seq - last - 1)
		all, last = append(all, found[seq]), seq
	}
	gap(min(total-last, 1))
	return all
}

// storeWhole gives r a conversation of which nothing is lost.
func (b *rebuilding) storeWhole(t *tx, r *row, left *remnant, messages []session.Message) error {
	labels := r.Labels
	r.Record, r.unsettled = left.was.Record, left.was.unsettled
	r.Labels = labels
	t.save(r)
	t.appendMessages(r.key, 0, messages)
	t.indexCalls(r, 0, messages)
	shared := t.addAnchors(r.key, left.anchors)
	if b.damaged.from.Whole("session_stats") {
		t.addFigures(r.ID, scope{r.Client, r.Directory}, b.damaged.figures[r.ID])
	} else {
		own := make([]bool, len(messages))
		for i := range own {
			own[i] = i >= r.Inherited
		}
		t.countMessages(r, 0, messages, own)
		if shared {
			t.unsettled = append(t.unsettled, r.key)
		}
	}
	if left.cursor.Path != "" {
		left.cursor.Version = Reindexing
		t.saveCursor(&left.cursor, true)
	}
	return t.err
}

// transcriptIsThere reports whether any file that a session is known to have been read from exists.
func (t *tx) transcriptIsThere(id, lastRead string) (bool, error) {
	paths, err := selectAll[string](t, `SELECT path FROM files WHERE stream = ?`, id)
	return slices.ContainsFunc(append(paths, lastRead), func(path string) bool {
		_, err := os.Stat(strings.TrimSuffix(path, "#"+id)) // a session in a database is named after it
		return err == nil
	}), err
}
