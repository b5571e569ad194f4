package workspaces

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"

	"whowaits/internal/control/catalog"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

// organization is how a session is filed.
type organization struct {
	IsPinned bool    `json:"isPinned"`
	PinnedAt isoTime `json:"pinnedAt,omitzero"`
	GroupID  *string `json:"groupId"`
	Color    *string `json:"color"`
}

func organizationOf(f *session.Labels) *organization {
	out := &organization{IsPinned: f.PinnedAt != 0, PinnedAt: isoTime(f.PinnedAt)}
	if f.GroupID != "" {
		out.GroupID = &f.GroupID
	}
	if f.Color != "" {
		out.Color = &f.Color
	}
	return out
}

func (a *API) renameSession(w http.ResponseWriter, r *http.Request) error {
	s, ws, err := a.storedSession(r, (*workspace.Workspace).Usable)
	if err != nil {
		return err
	}
	if r.PathValue("ws") == "" && !a.Catalog.IsLive(s.ID, ws.Dir) {
		return session.ErrNotFound
	}
	var body struct {
		DisplayName string `json:"displayName"`
	}
	if err := readJSON(r, &body, "invalid_metadata"); err != nil {
		return err
	}
	name, err := a.Catalog.Rename(r.Context(), s.ID, body.DisplayName)
	if err != nil {
		return err
	}
	wire.WriteJSON(w, http.StatusOK, map[string]string{"sessionId": s.ID, "displayName": name})
	return nil
}

// clearable is a string field that null clears. value is nil if the field is absent.
type clearable struct{ value *string }

// UnmarshalJSON implements json.Unmarshaler.
func (c *clearable) UnmarshalJSON(data []byte) error {
	c.value = new(string)
	return json.Unmarshal(data, c.value)
}

func (a *API) organizeSession(w http.ResponseWriter, r *http.Request) error {
	s, _, err := a.storedSession(r, (*workspace.Workspace).Usable)
	if errors.Is(err, session.ErrNotFound) {
		return session.Refuse(session.Missing, "", "there is no such session").With("sessionId", r.PathValue("id"))
	} else if err != nil {
		return err
	}
	var body struct {
		IsPinned *bool     `json:"isPinned"`
		GroupID  clearable `json:"groupId"`
		Color    clearable `json:"color"`
	}
	if err := readJSON(r, &body, "invalid_session_organization"); err != nil {
		return err
	}
	labels, err := a.Catalog.Organize(r.Context(), s.ID, catalog.Organization{Pinned: body.IsPinned, GroupID: body.GroupID.value, Color: body.Color.value})
	if err != nil {
		return err
	}
	wire.WriteJSON(w, http.StatusOK, struct {
		SessionID string `json:"sessionId"`
		*organization
		UpdatedAt isoTime `json:"updatedAt"`
	}{s.ID, organizationOf(&labels), isoTime(cmp.Or(labels.LabelledAt, s.CreatedAt()))})
	return nil
}
