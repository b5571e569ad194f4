package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"whowaits/internal/session"
)

// ErrNoGroup says that a folder has no group with the id asked for.
var ErrNoGroup = errors.New("no such group")

// Groups returns a folder's groups, in their order.
func (s *Store) Groups(ctx context.Context, dir string) ([]session.Group, error) {
	return get(ctx, s, "list the groups of "+dir, func(t *tx) ([]session.Group, error) { return t.groups(dir) })
}

func (t *tx) groups(dir string) ([]session.Group, error) {
	g := session.Group{Directory: dir}
	return collect(t, `
		SELECT id, name, color, position, created_at, updated_at FROM session_groups
		WHERE directory = ? ORDER BY position, created_at, id`, []any{dir}, &g,
		&g.ID, &g.Name, &g.Color, &g.Order, &g.CreatedAt, &g.UpdatedAt)
}

// GroupSize is a group, with how many of its top-level sessions are not archived.
type GroupSize struct {
	session.Group
	Sessions int
}

// AllGroups returns the groups of every folder, by folder and then in their order.
func (s *Store) AllGroups(ctx context.Context) ([]GroupSize, error) {
	var g GroupSize
	return getAll(ctx, s, "list the groups", `
		SELECT g.id, g.directory, g.name, g.color, g.position, g.created_at, g.updated_at, COALESCE(f.sessions, 0)
		FROM session_groups g LEFT JOIN (
			SELECT group_id, SUM(sessions) AS sessions FROM filing_totals WHERE archived = 0 GROUP BY group_id
		) f ON f.group_id = g.id
		ORDER BY g.directory, g.position, g.created_at, g.id`, nil, &g,
		&g.ID, &g.Directory, &g.Name, &g.Color, &g.Order, &g.CreatedAt, &g.UpdatedAt, &g.Sessions)
}

// FolderOfGroup returns the folder that has a group, or ErrNoGroup.
func (s *Store) FolderOfGroup(ctx context.Context, id string) (string, error) {
	return get(ctx, s, "find group "+id, func(t *tx) (dir string, err error) {
		found := t.scan(`SELECT directory FROM session_groups WHERE id = ?`, []any{id}, &dir)
		if !found {
			return "", ErrNoGroup
		}
		return dir, nil
	})
}

// needGroup returns ErrNoGroup unless id is empty or names one of a folder's groups.
func (t *tx) needGroup(dir, id string) error {
	if id != "" && !t.exists(`SELECT 1 FROM session_groups WHERE id = ? AND directory = ?`, id, dir) {
		return ErrNoGroup
	}
	return nil
}

// SaveGroup stores the new or changed group that decide makes of a folder's present
// ones, and returns it. No other write comes between the two.
func (s *Store) SaveGroup(ctx context.Context, dir string, decide func([]session.Group) (session.Group, error)) (g session.Group, err error) {
	err = s.write(ctx, func(t *tx) error {
		all, err := t.groups(dir)
		if err != nil {
			return err
		}
		g, err = decide(all)
		if err != nil || slices.Contains(all, g) {
			return err
		}
		t.commit.Regrouped = append(t.commit.Regrouped, dir)
		t.exec(`
			INSERT INTO session_groups (id, directory, name, color, position, created_at, updated_at) VALUES (?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT (id) DO UPDATE SET
				name = excluded.name, color = excluded.color, position = excluded.position, updated_at = excluded.updated_at`,
			g.ID, dir, g.Name, g.Color, g.Order, g.CreatedAt, g.UpdatedAt)
		return nil
	})
	if err != nil {
		return session.Group{}, fmt.Errorf("store a group of %s: %w", dir, err)
	}
	return g, nil
}

// DeleteGroup removes a folder's group, whose members are then in none. It reports
// whether there was one.
func (s *Store) DeleteGroup(ctx context.Context, dir, id string) (deleted bool, err error) {
	err = s.write(ctx, func(t *tx) error {
		deleted = t.exists(`DELETE FROM session_groups WHERE id = ? AND directory = ? RETURNING 1`, session.Clean(id), dir)
		if !deleted {
			return nil
		}
		t.commit.Regrouped = append(t.commit.Regrouped, dir)
		members, err := t.rows(`WHERE group_id = ? AND group_id <> ''`, id)
		for _, r := range members {
			r.GroupID, r.LabelledAt = "", session.Now()
			t.save(r)
		}
		return err
	})
	if err != nil {
		return false, fmt.Errorf("delete group %s: %w", id, err)
	}
	return deleted, nil
}
