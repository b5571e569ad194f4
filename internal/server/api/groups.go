package api

import (
	"context"

	"whowaits/internal/control/catalog"
	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
)

func (a *API) listGroups(ctx context.Context, _ *struct{}) (*wire.GroupList, error) {
	groups, err := a.Store.AllGroups(ctx)
	return &wire.GroupList{Groups: wire.List(groups, groupOf)}, err
}

func (a *API) createGroup(ctx context.Context, in *struct{ Body wire.NewGroup }) (*wire.Group, error) {
	g, err := a.Catalog.CreateGroup(ctx, a.folder(in.Body.Directory), in.Body.Name, in.Body.Color)
	return new(groupOf(store.GroupSize{Group: g})), err
}

type editGroupInput struct {
	IDPath
	Body wire.GroupEdit
}

func (a *API) editGroup(ctx context.Context, in *editGroupInput) (*wire.Group, error) {
	dir, err := a.Catalog.FolderOfGroup(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	g, err := a.Catalog.EditGroup(ctx, dir, in.ID, catalog.GroupEdit{Name: in.Body.Name, Color: in.Body.Color})
	if err != nil {
		return nil, err
	}
	members, err := a.Store.List(ctx, store.ListFilter{Group: g.ID})
	return new(groupOf(store.GroupSize{Group: g, Sessions: members.Total})), err
}

func (a *API) deleteGroup(ctx context.Context, in *IDPath) error {
	dir, err := a.Catalog.FolderOfGroup(ctx, in.ID)
	if err == nil {
		_, err = a.Store.DeleteGroup(ctx, dir, in.ID)
	}
	return err
}

func groupOf(g store.GroupSize) wire.Group {
	return wire.Group{ID: g.ID, Directory: g.Directory, Name: g.Name, Color: g.Color, Sessions: g.Sessions}
}
