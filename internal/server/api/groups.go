package api

import (
	"context"
	"net/http"

	"whowaits/internal/control/catalog"
	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func (a *API) registerGroups() {
	route(a, http.MethodGet, "/api/groups", "listGroups", "List the groups of every folder", a.listGroups)
	route(a, http.MethodPost, "/api/groups", "createGroup", "Create a group in a folder", a.createGroup)
	route(a, http.MethodPatch, "/api/groups/{id}", "editGroup", "Rename or recolour a group", a.editGroup)
	route(a, http.MethodDelete, "/api/groups/{id}", "deleteGroup", "Delete a group; its sessions stay", a.deleteGroup)
}

// GroupPath names the group that a route is about.
type GroupPath struct {
	ID string `path:"id"`
}

func (a *API) listGroups(ctx context.Context, _ *struct{}) (*reply[wire.GroupList], error) {
	groups, err := a.Store.AllGroups(ctx)
	out := make([]wire.Group, len(groups))
	for i, g := range groups {
		out[i] = groupOf(g)
	}
	return &reply[wire.GroupList]{wire.GroupList{Groups: out}}, err
}

func (a *API) createGroup(ctx context.Context, in *struct{ Body wire.NewGroup }) (*reply[wire.Group], error) {
	g, err := a.Catalog.CreateGroup(ctx, session.Clean(in.Body.Directory), in.Body.Name, in.Body.Color)
	return &reply[wire.Group]{groupOf(store.GroupSize{Group: g})}, err
}

type editGroupInput struct {
	GroupPath
	Body wire.GroupEdit
}

func (a *API) editGroup(ctx context.Context, in *editGroupInput) (*reply[wire.Group], error) {
	dir, err := a.Catalog.FolderOfGroup(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	g, err := a.Catalog.EditGroup(ctx, dir, in.ID, catalog.GroupEdit{Name: in.Body.Name, Color: in.Body.Color})
	if err != nil {
		return nil, err
	}
	members, err := a.Store.List(ctx, store.ListFilter{Group: g.ID})
	return &reply[wire.Group]{groupOf(store.GroupSize{Group: g, Sessions: members.Total})}, err
}

func (a *API) deleteGroup(ctx context.Context, in *GroupPath) (*struct{}, error) {
	dir, err := a.Catalog.FolderOfGroup(ctx, in.ID)
	if err == nil {
		_, err = a.Store.DeleteGroup(ctx, dir, in.ID)
	}
	return &struct{}{}, err
}

func groupOf(g store.GroupSize) wire.Group {
	return wire.Group{ID: g.ID, Directory: g.Directory, Name: g.Name, Color: g.Color, Sessions: g.Sessions}
}
