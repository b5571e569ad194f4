package workspaces

import (
	"errors"
	"net/http"

	"whowaits/internal/control/catalog"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

type wireGroup struct {
	ID        string  `json:"id"`
	Name      string  `json:"name"`
	Color     string  `json:"color"`
	Order     int     `json:"order"`
	CreatedAt isoTime `json:"createdAt"`
	UpdatedAt isoTime `json:"updatedAt"`
}

func wireGroupOf(g session.Group) wireGroup {
	return wireGroup{g.ID, g.Name, g.Color, g.Order, isoTime(g.CreatedAt), isoTime(g.UpdatedAt)}
}

func (a *API) listGroups(c call) (any, error) {
	stored, err := a.Catalog.Store.Groups(c.Context(), c.ws.Dir)
	return map[string]any{"groups": wire.List(stored, wireGroupOf), "colorOptions": catalog.Colors}, err
}

func (a *API) createGroup(c call) (any, error) {
	var body struct {
		Name  string `json:"name"`
		Color string `json:"color"`
	}
	if err := readGroup(c.Request, &body); err != nil {
		return nil, err
	}
	g, err := a.Catalog.CreateGroup(c.Context(), c.ws.Dir, body.Name, body.Color)
	return withStatus{http.StatusCreated, map[string]any{"group": wireGroupOf(g)}}, err
}

func (a *API) editGroup(c call) (any, error) {
	var body struct {
		Name  *string `json:"name"`
		Color *string `json:"color"`
		Order *int    `json:"order"`
	}
	if err := readGroup(c.Request, &body); err != nil {
		return nil, err
	}
	g, err := a.Catalog.EditGroup(c.Context(), c.ws.Dir, c.PathValue("group"), catalog.GroupEdit(body))
	return map[string]any{"group": wireGroupOf(g)}, err
}

func (a *API) deleteGroup(c call) (any, error) {
	deleted, err := a.Catalog.Store.DeleteGroup(c.Context(), c.ws.Dir, c.PathValue("group"))
	return map[string]bool{"deleted": deleted}, err
}

// readGroup is readJSON for a group, each of whose fields has a code of its own.
func readGroup(r *http.Request, body any) error {
	err := readJSON(r, body, "invalid_group_")
	if refusal, ok := errors.AsType[*session.Refusal](err); ok {
		field, _ := refusal.Facts["field"].(string)
		refusal.Code += field
	}
	return err
}
