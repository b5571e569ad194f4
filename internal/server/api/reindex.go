package api

import (
	"context"

	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

type reindexInput struct {
	Body wire.ReindexRequest
}

func (a *API) reindex(ctx context.Context, in *reindexInput) (*wire.Reindex, error) {
	if err := a.Store.Room(); err != nil {
		return nil, session.Refuse(session.Unavailable, "disk_full", "%v; make room, and try again", err)
	}
	a.catchUp(ctx)
	id := in.Body.SessionID
	asked, err := a.Index.Reindex(ctx, id)
	if err != nil {
		return nil, err
	}
	if asked == 0 && id != "" {
		return nil, a.noOriginals(ctx, id)
	}
	return &wire.Reindex{Sessions: asked}, nil
}

func (a *API) noOriginals(ctx context.Context, id string) error {
	record, err := a.Store.Record(ctx, id)
	if err != nil {
		return err
	}
	why := "nothing of it has been kept yet"
	if record.Machine.ID != a.Local.MachineID {
		why = "reindex it on " + record.Machine.Name + ", which read it"
	}
	return session.Refuse(session.Conflict, "no_originals", "this machine has no originals of that session; %s", why)
}
