package workspaces

import (
	"cmp"
	"encoding/json"
	"errors"

	"whowaits/internal/control/catalog"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

// organization is a session's pin, group and colour.
type organization struct {
	IsPinned bool    `json:"isPinned"`
	PinnedAt isoTime `json:"pinnedAt,omitzero"`
	GroupID  *string `json:"groupId"`
	Color    *string `json:"color"`
}

func organizationOf(l *session.Labels) *organization {
	return &organization{IsPinned: l.PinnedAt != 0, PinnedAt: isoTime(l.PinnedAt), GroupID: wire.OrNull(l.GroupID), Color: wire.OrNull(l.Color)}
}

func (a *API) renameSession(c call) (any, error) {
	s, ws, err := a.storedSession(c.Request, (*workspace.Workspace).Usable)
	if err != nil {
		return nil, err
	}
	if c.PathValue("ws") == "" && !a.Catalog.IsLive(s.ID, ws.Dir) {
		return nil, session.ErrNotFound
	}
	var body struct {
		DisplayName string `json:"displayName"`
	}
	if err := readJSON(c.Request, &body, "invalid_metadata"); err != nil {
		return nil, err
	}
	name, err := a.Catalog.Rename(c.Context(), s.ID, body.DisplayName)
	return map[string]string{"sessionId": s.ID, "displayName": name}, err
}

// clearable is a string field that null clears. value is nil if the field is absent.
type clearable struct{ value *string }

// UnmarshalJSON implements json.Unmarshaler.
func (c *clearable) UnmarshalJSON(data []byte) error {
	c.value = new(string)
	return json.Unmarshal(data, c.value)
}

func (a *API) organizeSession(c call) (any, error) {
	s, _, err := a.storedSession(c.Request, (*workspace.Workspace).Usable)
	if errors.Is(err, session.ErrNotFound) {
		return nil, session.Refuse(session.Missing, "", "there is no such session").With("sessionId", c.id)
	} else if err != nil {
		return nil, err
	}
	var body struct {
		IsPinned *bool     `json:"isPinned"`
		GroupID  clearable `json:"groupId"`
		Color    clearable `json:"color"`
	}
	if err := readJSON(c.Request, &body, "invalid_session_organization"); err != nil {
		return nil, err
	}
	labels, err := a.Catalog.Organize(c.Context(), s.ID, catalog.Organization{Pinned: body.IsPinned, GroupID: body.GroupID.value, Color: body.Color.value})
	return struct {
		SessionID string `json:"sessionId"`
		*organization
		UpdatedAt isoTime `json:"updatedAt"`
	}{s.ID, organizationOf(&labels), isoTime(cmp.Or(labels.LabelledAt, s.CreatedAt()))}, err
}
