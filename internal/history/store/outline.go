package store

import (
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"whowaits/internal/session"
)

// outlines holds sessions' messages without their bulk, by a hash of the stored chunks that they came
// from. So none is ever out of date, whoever has written meanwhile. They are shared: do not change them.
type outlines map[uint64][]session.Message

// recounted has the outlines of the last family. One that takes many writes to index is recounted at each.
var recounted recentOutlines

type recentOutlines struct{ atomic.Pointer[outlines] }

func (r *recentOutlines) get() outlines {
	if kept := r.Load(); kept != nil {
		return *kept
	}
	return nil
}

func (r *recentOutlines) keep(o outlines) {
	const keptFor = 4 * time.Second // the daemon gives memory back after five
	r.Store(&o)
	time.AfterFunc(keptFor, func() { r.CompareAndSwap(&o, nil) })
}

// eachOutline visits the sessions with these keys, each with its outline, which it adds to read.
// It decodes only those that are not known.
func (t *tx) eachOutline(keys []int64, known, read outlines, visit func(*row, []session.Message)) error {
	for some := range slices.Chunk(keys, 256) {
		list, args := listOf(some)
		rows, err := t.rows(`WHERE key IN `+list, args...)
		if err != nil {
			return err
		}
		hashes, err := t.hashChunks(some)
		if err != nil {
			return err
		}
		decoded := map[int64][]session.Message{}
		for _, r := range rows {
			if known[hashes[r.key].Sum64()] == nil {
				decoded[r.key] = make([]session.Message, 0, r.Messages)
			}
		}
		if err := t.fillOutlines(decoded); err != nil {
			return err
		}
		for _, r := range rows {
			hash := hashes[r.key].Sum64()
			outline, isNew := decoded[r.key]
			if !isNew {
				outline = known[hash]
			}
			if len(outline) < r.Messages {
				return fmt.Errorf("%w: message %d is missing", errDamaged, len(outline)+1)
			}
			read[hash] = outline
			visit(r, outline[:r.Messages])
		}
	}
	return nil
}

// hashChunks gives a hash for each key.
func (t *tx) hashChunks(keys []int64) (map[int64]*xxhash.Digest, error) {
	hashes := map[int64]*xxhash.Digest{}
	for _, key := range keys {
		hashes[key] = xxhash.New()
	}
	return hashes, t.eachChunkOf(keys, func(key int64, r run, data []byte) error {
		_, _ = fmt.Fprintln(hashes[key], r.next, r.last, len(data))
		_, err := hashes[key].Write(data)
		return err
	})
}

// fillOutlines reads the messages of some sessions, each as far as they have no gap.
func (t *tx) fillOutlines(byKey map[int64][]session.Message) error {
	if len(byKey) == 0 {
		return nil
	}
	defer t.codec.shrink()
	return t.eachChunkOf(slices.Collect(maps.Keys(byKey)), func(key int64, r run, data []byte) (err error) {
		outline := byKey[key]
		if r.next != len(outline)+1 {
			return nil
		}
		if r.plain, err = t.codec.unpack(data); err != nil {
			return damagedAt("unpack", r.next, err)
		}
		for r.next <= r.last {
			outline = append(outline, session.Message{})
			m := &outline[len(outline)-1]
			if err := r.decode(m); err != nil {
				return err
			}
			text := m.Text
			m.Input, m.Text, m.Action = "", "", nil
			if m.Kind == session.Prompt || m.Kind == session.Brief {
				m.Text = session.Excerpt(text, 2*session.TitleLength)
			}
		}
		byKey[key] = outline
		return nil
	})
}

// eachChunkOf visits the chunks of some sessions in order, still packed.
func (t *tx) eachChunkOf(keys []int64, visit func(key int64, r run, data []byte) error) error {
	var key int64
	var r run
	var data sql.RawBytes
	list, args := listOf(keys)
	query := `SELECT session, first_seq, last_seq, data FROM chunks WHERE session IN ` + list + ` ORDER BY session, last_seq`
	return t.each(query, args, []any{&key, &r.next, &r.last, &data}, func() error { return visit(key, r, data) })
}
