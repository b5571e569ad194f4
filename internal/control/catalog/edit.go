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
	return name, c.setName(ctx, id, name)
}

// setName stores the user's name, or none, and tells the session's clients of a change.
func (c *Catalog) setName(ctx context.Context, id, name string) error {
	c.renaming.Lock()
	defer c.renaming.Unlock()
	change, err := c.Store.Label(ctx, id, func(l *session.Labels) { l.UserName = name })
	if err == nil && change.Was.UserName != name {
		c.Host.Renamed(id, change.GivenName(), name != "")
	}
	return err
}

func tidyName(name string) (string, error) {
	if strings.TrimSpace(name) == "" || strings.ContainsFunc(name, unicode.IsControl) {
		return "", invalid("invalid_metadata", "displayName", "a name must have text, and no control characters")
	}
	letters := []rune(strings.TrimSpace(name))
	return string(letters[:min(len(letters), maxName)]), nil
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
	_, err := c.Find(ctx, id)
	name := ""
	if err == nil && e.Name != nil && *e.Name != "" {
		name, err = tidyName(*e.Name)
	}
	if err == nil && e.Organization != (Organization{}) {
		_, err = c.Organize(ctx, id, e.Organization)
	}
	if err == nil && e.Name != nil {
		err = c.setName(ctx, id, name)
	}
	if err == nil && e.Archived != nil {
		_, err = c.SetArchived(ctx, id, *e.Archived)
	}
	return err
}

// Organization is a change to a session's pin, group or colour. A nil field stays as it is,
// and an empty one is cleared.
type Organization struct {
	Pinned         *bool
	GroupID, Color *string
}

// Organize makes such a change, and returns the session's labels.
func (c *Catalog) Organize(ctx context.Context, id string, o Organization) (session.Labels, error) {
	if o.Color != nil && *o.Color != "" && !slices.Contains(Colors, *o.Color) {
		return session.Labels{}, invalid("invalid_session_organization", "color", "a session's color is one of %s", strings.Join(Colors, ", "))
	}
	change, err := c.Store.Label(ctx, id, func(l *session.Labels) {
		was, now := *l, session.Now()
		if o.Pinned != nil {
			l.PinnedAt = 0
			if *o.Pinned {
				l.PinnedAt = cmp.Or(was.PinnedAt, now)
			}
		}
		l.GroupID, l.Color = *cmp.Or(o.GroupID, &l.GroupID), *cmp.Or(o.Color, &l.Color)
		if *l != was {
			l.LabelledAt = now
		}
	})
	return change.Labels, explainGroup(err)
}

// SetArchived moves a session to the archived lists or back, and reports whether it was
// not there already. One that we host is closed before it is archived.
func (c *Catalog) SetArchived(ctx context.Context, id string, archived bool) (changed bool, err error) {
	if archived {
		defer c.Host.Retire(ctx, id)()
		if err := c.Flush(ctx); err != nil {
			return false, err
		}
	}
	change, err := c.Store.Label(ctx, id, func(l *session.Labels) { l.Archived = archived })
	return change.Archived != change.Was.Archived, err
}

// Delete closes a session if we host it, and removes our copy of it for good. The
// agent's files stay, and a process that we did not start runs on.
func (c *Catalog) Delete(ctx context.Context, id string) error {
	if err := c.checkDeletable(ctx, id); err != nil {
		return err
	}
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
