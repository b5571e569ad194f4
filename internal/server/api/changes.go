package api

import (
	"context"

	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

type changesInput struct {
	IDPath
	Scope session.Scope `query:"scope" enum:"turn,session,uncommitted,branch" default:"session" doc:"turn and session come from the session's record; the others come from git, for an operator"`
	Path  string        `query:"path" maxLength:"4096" doc:"Give only this file of the list, with its hunks. If it has not changed, files is empty"`
}

func (a *API) getChanges(ctx context.Context, in *changesInput) (*wire.Changes, error) {
	a.catchUp(ctx)
	_, err := a.Store.Record(ctx, in.ID)
	return &wire.Changes{Scope: in.Scope, Changes: session.NewChanges(nil, in.Path)}, err
}
