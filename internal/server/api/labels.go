package api

import (
	"context"
	"net/http"

	"whowaits/internal/control/catalog"
	"whowaits/internal/server/wire"
)

func (a *API) registerLabels() {
	route(a, http.MethodPatch, "/api/agents/{id}", "editSession", "Rename, pin, group or archive a session", a.editSession)
	route(a, http.MethodDelete, "/api/agents/{id}", "deleteSession", "Delete our copy of a session for good; the agent's file stays", a.deleteSession)
	a.registerGroups()
}

type editSessionInput struct {
	SessionPath
	Body wire.SessionEdit
}

func (a *API) editSession(ctx context.Context, in *editSessionInput) (*reply[wire.Session], error) {
	edit := catalog.Edit{Name: in.Body.Title, Archived: in.Body.Archived}
	edit.Pinned, edit.GroupID = in.Body.Pinned, in.Body.Group
	if err := a.Catalog.Apply(ctx, in.ID, edit); err != nil {
		return nil, err
	}
	return a.getSession(ctx, &in.SessionPath)
}

func (a *API) deleteSession(ctx context.Context, in *SessionPath) (*struct{}, error) {
	return &struct{}{}, a.Catalog.Delete(ctx, in.ID)
}
