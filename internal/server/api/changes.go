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
	record, err := a.Store.Record(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	out := &wire.Changes{Scope: in.Scope}
	if in.Scope.FromGit() {
		out.Changes, err = a.Control.GitChanges(ctx, deviceOf(ctx), &record.Session, in.Scope, in.Path)
	} else {
		out.Changes, err = a.Store.Changes(ctx, in.ID, in.Scope, in.Path)
	}
	if err == nil && in.Path == "" {
		out.Shared, err = a.sharers(ctx, &record.Session)
	}
	return out, err
}
