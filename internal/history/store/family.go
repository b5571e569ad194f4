package store

import (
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
func (t *tx) family(key int64) ([]int64, error) {
	keys := []int64{key}
	for i := 0; i < len(keys); i++ {
		related, err := selectAll[int64](t, `
			SELECT DISTINCT b.session FROM anchors a JOIN anchors b ON b.anchor = a.anchor WHERE a.session = ?`, keys[i])
		if err != nil {
			return keys, err
		}
		for _, k := range related {
			if !slices.Contains(keys, k) {
				keys = append(keys, k)
			}
		}
	}
	return keys, nil
}

// settle recounts the families that t has changed so far, and puts subagents in their place. Every write ends with it.
func (t *tx) settle() {
	t.recount(t.unsettled)
	t.placeSubagents(t.parents)
	t.unsettled, t.parents = nil, nil
}

// recount decides who owns which messages in the families of the sessions with these keys.
func (t *tx) recount(keys []int64) {
	settled := map[int64]bool{}
	for _, key := range keys {
		if settled[key] {
			continue
		}
		members, err := t.family(key)
		t.fail(err)
		rows := map[string]*row{}
		var family []*session.Relative
		for _, member := range members {
			settled[member] = true
			found, err := t.rows(`WHERE key = ?`, member)
			t.fail(err)
			for _, r := range found {
				outline, err := t.outline(r)
				t.fail(err)
				rows[r.ID] = r
				family = append(family, &session.Relative{Record: &r.Record, Outline: outline})
			}
		}
		if t.err != nil {
			return
		}
		session.Settle(family)
		for _, relative := range family {
			r := rows[relative.ID]
			r.unsettled = relative.Unsettled
			t.save(r)
			t.pendingFor(r.ID).forgetMessages()
			t.countMessages(r, 0, relative.Outline, relative.Own)
		}
	}
}

// outline returns a session's messages without their bulk.
func (t *tx) outline(r *row) ([]session.Message, error) {
	outline := make([]session.Message, r.Messages)
	messages := conversation{t: t, key: r.key}
	for i := range outline {
		m, err := messages.at(i + 1)
		if err != nil {
			return nil, err
		}
		outline[i] = m.Message
		outline[i].Input, outline[i].Text, outline[i].Action = "", "", nil
		if m.Kind == session.Prompt || m.Kind == session.Brief {
			outline[i].Text = session.Excerpt(m.Text, 2*session.TitleLength)
		}
	}
	return outline, nil
}
