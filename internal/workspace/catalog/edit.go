package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"whowaits/internal/session"
)

// maxName is the length, in characters, to which a session's name is cut.
const maxName = 256

// Rename gives a session the user's name for it, and returns that name as stored.
func (c *Catalog) Rename(ctx context.Context, id, name string) (string, error) {
	name, err := tidyName(name)
	if err != nil {
		return "", err
	}
	c.renaming.Lock()
	defer c.renaming.Unlock()
	change, err := c.Store.Label(ctx, id, func(f *session.Labels) { f.UserName = name })
	if err != nil {
		return "", err
	}
	if change.Was.UserName != name {
		c.Host.Renamed(id, name)
	}
	return name, nil
}

func tidyName(name string) (string, error) {
	if strings.TrimSpace(name) == "" || strings.ContainsFunc(name, unicode.IsControl) {
		return "", invalid("invalid_metadata", "displayName", "a name must have text, and no control characters")
	}
	letters := []rune(strings.TrimSpace(name))
	return string(letters[:min(len(letters), maxName)]), nil
}

// unname takes the user's name from a session.
func (c *Catalog) unname(ctx context.Context, id string) error {
	c.renaming.Lock()
	defer c.renaming.Unlock()
	change, err := c.Store.Label(ctx, id, func(f *session.Labels) { f.UserName = "" })
	if change.Was.UserName != "" {
		c.Host.Unnamed(id, change.GivenName())
	}
	return err
}

// Edit is a change to any of a session's labels. A nil field stays as it is, and an
// empty Name goes back to the agent's own title.
type Edit struct {
	Organization
	Name     *string
	Archived *bool
}

// Apply makes an edit. One that it refuses changes nothing.
func (c *Catalog) Apply(ctx context.Context, id string, e Edit) error {
	if _, err := c.Find(ctx, id); err != nil {
		return err
	}
	named := e.Name != nil && *e.Name != ""
	if named {
		if _, err := tidyName(*e.Name); err != nil {
			return err
		}
	}
	_, err := c.Organize(ctx, id, e.Organization)
	if err == nil && named {
		_, err = c.Rename(ctx, id, *e.Name)
	} else if err == nil && e.Name != nil {
		err = c.unname(ctx, id)
	}
	if err != nil || e.Archived == nil {
		return err
	}
	if *e.Archived {
		_, err = c.Archive(ctx, id)
	} else {
		_, err = c.Unarchive(ctx, id)
	}
	return err
}

// Organization is a change to how a session is filed. A nil field stays as it is,
// and an empty one is cleared.
type Organization struct {
	Pinned         *bool
	GroupID, Color *string
}

// Organize changes a session's pin, group or colour, and returns its labels.
func (c *Catalog) Organize(ctx context.Context, id string, o Organization) (session.Labels, error) {
	if o.Color != nil && *o.Color != "" && !slices.Contains(Colors, *o.Color) {
		return session.Labels{}, invalid("invalid_session_organization", "color", "a session's color is one of %s", strings.Join(Colors, ", "))
	}
	change, err := c.Store.Label(ctx, id, func(f *session.Labels) {
		was, now := *f, session.Now()
		if o.Pinned != nil {
			f.PinnedAt = 0
			if *o.Pinned {
				f.PinnedAt = cmp.Or(was.PinnedAt, now)
			}
		}
		f.GroupID, f.Color = *cmp.Or(o.GroupID, &f.GroupID), *cmp.Or(o.Color, &f.Color)
		if *f != was {
			f.LabelledAt = now
		}
	})
	return change.Labels, explainGroup(err)
}

// Archive closes a session if we host it, and moves it to the archived lists. It
// reports whether the session was not there already.
func (c *Catalog) Archive(ctx context.Context, id string) (changed bool, err error) {
	defer c.Host.Retire(ctx, id)()
	if err := c.Flush(ctx); err != nil {
		return false, err
	}
	return c.setArchived(ctx, id, true)
}

// Unarchive moves a session back, and reports whether it was archived.
func (c *Catalog) Unarchive(ctx context.Context, id string) (changed bool, err error) {
	return c.setArchived(ctx, id, false)
}

func (c *Catalog) setArchived(ctx context.Context, id string, archived bool) (changed bool, err error) {
	change, err := c.Store.Label(ctx, id, func(f *session.Labels) { f.Archived = archived })
	return change.Archived != change.Was.Archived, err
}

// Delete closes a session if we host it, and removes our copy of it for good. The
// agent's files stay, and a process that we did not start runs on.
func (c *Catalog) Delete(ctx context.Context, id string) error {
	defer c.Host.Retire(ctx, id)()
	// The hub must know of a result that the closing left, to be told to drop it.
	if err := c.Flush(ctx); err != nil {
		return err
	}
	if err := c.Store.Delete(ctx, id); err != nil {
		return err
	}
	c.Hub.Forget(id)
	return nil
}

// invalid refuses the value of a field.
func invalid(code, field, format string, args ...any) error {
	return session.Refuse(session.Invalid, code, format, args...).With("field", field)
}
