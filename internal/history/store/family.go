package store

import (
	"reflect"
	"slices"

	"whowaits/internal/session"
)

// addAnchors records a session's anchors, and reports whether any was there
// already: in a relative, or in the session itself if it repeats its history.
func (t *tx) addAnchors(key int64, anchors []uint64) (shared bool) {
	for _, anchor := range anchors {
		shared = shared || t.exists(`SELECT 1 FROM anchors WHERE anchor = ? LIMIT 1`, int64(anchor))
		t.exec(`INSERT INTO anchors (anchor, session) VALUES (?, ?) ON CONFLICT DO NOTHING`, int64(anchor), key)
	}
	return shared
}

// family returns key, even with an error, and then every session that shared anchors lead to from it.
// It follows each session and each anchor once, however many sessions hold that.
func (t *tx) family(key int64) ([]int64, error) {
	keys := []int64{key}
	metSessions, metAnchors := map[int64]bool{key: true}, map[int64]bool{}
	for next := keys; len(next) > 0; keys = append(keys, next...) {
		anchors, err := t.unmet(`SELECT DISTINCT anchor FROM anchors WHERE session IN `, next, metAnchors)
		if err != nil {
			return keys, err
		}
		next, err = t.unmet(`SELECT DISTINCT session FROM anchors WHERE anchor IN `, anchors, metSessions)
		if err != nil {
			return keys, err
		}
	}
	return keys, nil
}

// unmet ends query with a list of values, and returns those of its results that it has had to add to met.
func (t *tx) unmet(query string, values []int64, met map[int64]bool) (added []int64, err error) {
	for some := range slices.Chunk(values, 256) {
		list, args := listOf(some)
		found, err := selectAll[int64](t, query+list, args...)
		if err != nil {
			return nil, err
		}
		for _, value := range found {
			if !met[value] {
				met[value], added = true, append(added, value)
			}
		}
	}
	return added, nil
}

// settle recounts the families that t has changed so far, and puts subagents in their place. Every write ends with it.
func (t *tx) settle() {
	t.recount(t.unsettled)
	t.placeSubagents(t.parents)
	t.unsettled, t.parents = nil, nil
}

// recount decides who owns which messages in the families of the sessions with these keys.
// Of their relatives, it writes only those for which that makes a difference.
func (t *tx) recount(keys []int64) {
	named, settled := map[int64]bool{}, map[int64]bool{}
	for _, key := range keys {
		named[key] = true
	}
	for _, key := range keys {
		if settled[key] {
			continue
		}
		members, err := t.family(key)
		t.fail(err)
		for _, member := range members {
			settled[member] = true
		}
		rows, read := map[string]*row{}, outlines{}
		var family []*session.Relative
		t.fail(t.eachOutline(members, recounted.get(), read, func(r *row, outline []session.Message) {
			rows[r.ID] = r
			family = append(family, &session.Relative{Record: &r.Record, Outline: outline})
		}))
		if t.err != nil {
			return
		}
		recounted.keep(read)
		session.Settle(family)
		for _, relative := range family {
			r := rows[relative.ID]
			_, written := t.commit.index[r.ID]
			if !named[r.key] && !written && r.unsettled == relative.Unsettled && reflect.DeepEqual(&r.saved, &r.Session) {
				continue
			}
			r.unsettled = relative.Unsettled
			t.save(r)
			t.pendingFor(r.ID).forgetMessages()
			t.countMessages(r, 0, relative.Outline, relative.Own)
		}
	}
}
