package store

import (
	"context"
	"maps"
	"slices"
	"strings"

	"whowaits/internal/session"
)

// SharedEdits takes the ids of some sessions, one at least, each with the top of its worktree. It returns
// for each the files that another of them has changed too, in order. What a subagent changed counts for its parent.
func (s *Store) SharedEdits(ctx context.Context, tops map[string]string) (map[string][]session.SharedFile, error) {
	return get(ctx, s, "compare the edits of sessions", func(t *tx) (map[string][]session.SharedFile, error) {
		list, ids := listOf(slices.Collect(maps.Keys(tops)))
		editedBy := map[string][]string{}
		var id, key string
		err := t.each(`
			WITH RECURSIVE parts (root, id, key, inherited) AS (
				SELECT id, id, key, inherited FROM sessions WHERE id IN `+list+`
				UNION SELECT p.root, s.id, s.key, s.inherited FROM parts p CROSS JOIN sessions s
				WHERE s.listed = 1 AND s.parent_id <> '' AND s.parent_id = p.id AND s.orphan = 0
			), changed AS (
				SELECT DISTINCT p.root, e.path FROM parts p CROSS JOIN edits e WHERE e.session = p.key AND e.seq > p.inherited
			)
			SELECT root, path FROM changed WHERE path IN (SELECT path FROM changed GROUP BY path HAVING COUNT(*) > 1) ORDER BY root`,
			ids, []any{&id, &key}, func() error {
				if file := pathKey(key).path(); isWhole(file) {
					editedBy[file] = append(editedBy[file], id)
				}
				return nil
			})
		shared := map[string][]session.SharedFile{}
		for _, file := range slices.Sorted(maps.Keys(editedBy)) {
			for _, id := range editedBy[file] {
				within := strings.TrimPrefix(file, tidyPath(tops[id], "")+"/")
				shared[id] = append(shared[id], session.SharedFile{Path: within, EditedBy: editedBy[file]})
			}
		}
		return shared, err
	})
}
