package store

import (
	"context"
	"slices"
	"strings"

	"whowaits/internal/session"
)

// SharedEdits returns, for each of some other sessions, the files that both it and of have changed, in order.
// A path under the top of of's worktree is relative to that. What a subagent changed counts for its parent.
func (s *Store) SharedEdits(ctx context.Context, of *session.Session, others []string) (map[string][]string, error) {
	id, top := of.ID, tidyPath(of.TopOr(of.Directory), "")+"/"
	return get(ctx, s, "compare the edits of session "+id, func(t *tx) (map[string][]string, error) {
		list, args := listOf(append([]string{id}, others...))
		shared := map[string][]string{}
		var other, path string
		err := t.each(`
			WITH RECURSIVE parts (top, id, key, inherited) AS (
				SELECT id, id, key, inherited FROM sessions WHERE id IN `+list+`
				UNION SELECT p.top, s.id, s.key, s.inherited FROM parts p CROSS JOIN sessions s
				WHERE s.listed = 1 AND s.parent_id <> '' AND s.parent_id = p.id AND s.nested = 1
			), changed AS (
				SELECT DISTINCT p.top, e.path FROM parts p CROSS JOIN edits e WHERE e.session = p.key AND e.seq > p.inherited
			)
			SELECT top, path FROM changed WHERE top <> ? AND path IN (SELECT path FROM changed WHERE top = ?)`,
			append(args, id, id), []any{&other, &path}, func() error {
				if file := pathKey(path).path(); isWhole(file) {
					shared[other] = append(shared[other], strings.TrimPrefix(file, top))
				}
				return nil
			})
		for _, files := range shared {
			slices.Sort(files)
		}
		return shared, err
	})
}
