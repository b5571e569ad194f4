package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

const (
	maxGroups     = 200 // in one folder
	maxGroupName  = 64  // characters
	maxGroupOrder = 1 << 30
)

// Colors are the colours that have names. A group's may also be #rrggbb.
var Colors = []string{"red", "orange", "yellow", "green", "blue", "purple"}

var hexColor = lazyregexp.New(`^#[0-9a-fA-F]{6}$`)

// GroupEdit is a change to a group. A nil field stays as it is.
type GroupEdit struct {
	Name, Color *string
	Order       *int
}

// CreateGroup adds a group after a folder's others.
func (c *Catalog) CreateGroup(ctx context.Context, dir, name, color string) (session.Group, error) {
	return c.Store.SaveGroup(ctx, dir, func(all []session.Group) (session.Group, error) {
		if len(all) >= maxGroups {
			return session.Group{}, session.Refuse(session.Conflict, "group_limit_reached", "there are %d groups already; delete one", maxGroups)
		}
		g := session.Group{ID: uuid.NewString(), Directory: dir}
		if len(all) > 0 {
			g.Order = min(all[len(all)-1].Order+1, maxGroupOrder)
		}
		return GroupEdit{Name: &name, Color: &color}.apply(g, all)
	})
}

// EditGroup changes one of a folder's groups.
func (c *Catalog) EditGroup(ctx context.Context, dir, id string, edit GroupEdit) (session.Group, error) {
	g, err := c.Store.SaveGroup(ctx, dir, func(all []session.Group) (session.Group, error) {
		i := slices.IndexFunc(all, func(g session.Group) bool { return g.ID == id })
		if i < 0 {
			return session.Group{}, store.ErrNoGroup
		}
		return edit.apply(all[i], all)
	})
	return g, explainGroup(err)
}

// FolderOfGroup returns the folder that has a group.
func (c *Catalog) FolderOfGroup(ctx context.Context, id string) (string, error) {
	dir, err := c.Store.FolderOfGroup(ctx, id)
	return dir, explainGroup(err)
}

// apply returns g as e leaves it, or why it may not be so among all.
func (e GroupEdit) apply(g session.Group, all []session.Group) (session.Group, error) {
	was := g
	g.Name, g.Color, g.Order = strings.TrimSpace(*cmp.Or(e.Name, &g.Name)), *cmp.Or(e.Color, &g.Color), *cmp.Or(e.Order, &g.Order)
	switch {
	case g.Name == "" || utf8.RuneCountInString(g.Name) > maxGroupName || strings.ContainsFunc(g.Name, unicode.IsControl):
		return g, invalid("invalid_group_name", "name", "a group's name has 1 to %d characters, and no control characters", maxGroupName)
	case !slices.Contains(Colors, g.Color) && !hexColor.MatchString(g.Color):
		return g, invalid("invalid_group_color", "color", "a group's color is #rrggbb or one of %s", strings.Join(Colors, ", "))
	case g.Order < 0 || g.Order > maxGroupOrder:
		return g, invalid("invalid_group_order", "order", "a group's order is a whole number from 0 to %d", maxGroupOrder)
	case slices.ContainsFunc(all, func(other session.Group) bool { return other.ID != g.ID && strings.EqualFold(other.Name, g.Name) }):
		return g, session.Refuse(session.Conflict, "group_name_conflict", "another group is named %q", g.Name).With("field", "name")
	}
	g.Color = strings.ToLower(g.Color)
	if g != was {
		g.UpdatedAt = max(session.Now(), g.UpdatedAt)
		g.CreatedAt = cmp.Or(g.CreatedAt, g.UpdatedAt)
	}
	return g, nil
}

// explainGroup turns store.ErrNoGroup into a refusal, and passes on anything else.
func explainGroup(err error) error {
	if errors.Is(err, store.ErrNoGroup) {
		return session.Refuse(session.Missing, "group_not_found", "there is no such group").With("field", "groupId")
	}
	return err
}
