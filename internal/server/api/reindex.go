package api

import (
	"context"
	"net/http"

	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func (a *API) registerReindex() {
	route(a, http.MethodPost, "/api/reindex", "reindex", "Read sessions again from their originals, in the background; for an admin", a.reindex)
}

type reindexInput struct {
	Body wire.ReindexRequest
}

func (a *API) reindex(ctx context.Context, in *reindexInput) (*reply[wire.Reindex], error) {
	if err := needAdmin(ctx, "reindex"); err != nil {
		return nil, err
	}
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
	return &reply[wire.Reindex]{wire.Reindex{Sessions: asked}}, nil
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
