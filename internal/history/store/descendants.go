package store

import (
	"context"
	"fmt"

	"whowaits/internal/session"
)

// Descendants returns a session's subagents, oldest first, each followed by its own.
func (s *Store) Descendants(ctx context.Context, id string) (all []session.Session, err error) {
	err = s.read(ctx, func(t *tx) error {
		all, err = t.descendants(id, map[string]bool{id: true})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list the subagents of session %s: %w", id, err)
	}
	return all, nil
}

func (t *tx) descendants(id string, met map[string]bool) (all []session.Session, err error) {
	var s session.Session
	children, err := collect(t, selectSessions+` WHERE listed = 1 AND parent_id = ? ORDER BY started_at, id`,
		[]any{id}, &s, append(sessionFields(&s), &s.Machine.Name)...)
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
