package store

import (
	"context"

	"whowaits/internal/session"
)

// Descendants returns a session's subagents, oldest first, each followed by its own.
func (s *Store) Descendants(ctx context.Context, id string) ([]session.Session, error) {
	return get(ctx, s, "list the subagents of session "+id, func(t *tx) ([]session.Session, error) {
		return t.descendants(id, map[string]bool{id: true})
	})
}

func (t *tx) descendants(id string, met map[string]bool) (all []session.Session, err error) {
	children, err := t.sessions(` WHERE `+subagentOf+` ORDER BY started_at, id`, id)
	if err != nil {
		return nil, err
	}
	for i := range children {
		if met[children[i].ID] {
			continue
		}
		met[children[i].ID] = true
		below, err := t.descendants(children[i].ID, met)
		if err != nil {
			return nil, err
		}
		all = append(append(all, children[i]), below...)
	}
	return all, nil
}
