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

func (a *API) listGroups(w http.ResponseWriter, r *http.Request) error {
	ws, err := a.readable(r)
	if err != nil {
		return err
	}
	stored, err := a.Catalog.Store.Groups(r.Context(), ws.Dir)
	if err != nil {
		return err
	}
	groups := make([]wireGroup, len(stored))
	for i, g := range stored {
		groups[i] = wireGroupOf(g)
	}
	wire.WriteJSON(w, http.StatusOK, map[string]any{"groups": groups, "colorOptions": catalog.Colors})
	return nil
}

func (a *API) createGroup(w http.ResponseWriter, r *http.Request) error {
	ws, err := a.writable(r)
	if err != nil {
		return err
	}
	var body struct {
		Name  string `json:"name"`
		Color string `json:"color"`
	}
	if err := readGroup(r, &body); err != nil {
		return err
	}
	g, err := a.Catalog.CreateGroup(r.Context(), ws.Dir, body.Name, body.Color)
	if err != nil {
		return err
	}
	wire.WriteJSON(w, http.StatusCreated, map[string]any{"group": wireGroupOf(g)})
	return nil
}

func (a *API) editGroup(w http.ResponseWriter, r *http.Request) error {
	ws, err := a.writable(r)
	if err != nil {
		return err
	}
	var body struct {
		Name  *string `json:"name"`
		Color *string `json:"color"`
		Order *int    `json:"order"`
	}
	if err := readGroup(r, &body); err != nil {
		return err
	}
	g, err := a.Catalog.EditGroup(r.Context(), ws.Dir, r.PathValue("group"), catalog.GroupEdit(body))
	if err != nil {
		return err
	}
	wire.WriteJSON(w, http.StatusOK, map[string]any{"group": wireGroupOf(g)})
	return nil
}

func (a *API) deleteGroup(w http.ResponseWriter, r *http.Request) error {
	ws, err := a.writable(r)
	if err != nil {
		return err
	}
	deleted, err := a.Catalog.Store.DeleteGroup(r.Context(), ws.Dir, r.PathValue("group"))
	if err != nil {
		return err
	}
	wire.WriteJSON(w, http.StatusOK, map[string]bool{"deleted": deleted})
	return nil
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
