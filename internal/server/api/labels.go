package api

import (
	"context"

	"whowaits/internal/control/catalog"
	"whowaits/internal/server/wire"
)

type editSessionInput struct {
	IDPath
	Body wire.SessionEdit
}

func (a *API) editSession(ctx context.Context, in *editSessionInput) (*wire.Session, error) {
	edit := catalog.Edit{Name: in.Body.Title, Archived: in.Body.Archived}
	edit.Pinned, edit.GroupID = in.Body.Pinned, in.Body.Group
	if err := a.Catalog.Apply(ctx, in.ID, edit); err != nil {
		return nil, err
	}
	return a.getSession(ctx, &in.IDPath)
}

func (a *API) deleteSession(ctx context.Context, in *IDPath) error {
	return a.Catalog.Delete(ctx, in.ID)
}
