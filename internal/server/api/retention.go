package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func (a *API) registerKeeping() {
	route(a, http.MethodGet, "/api/keeping", "getKeeping", "Read the retention period, the excluded folders and how much they hide", a.getKeeping)
	route(a, http.MethodGet, "/api/keeping/hidden", "listHidden", "List the sessions that the settings hide; for an admin", a.listHidden)
	route(a, http.MethodDelete, "/api/keeping/hidden", "pruneHidden", "Destroy the hidden sessions now; for an admin", a.pruneHidden)
}

func (a *API) getKeeping(ctx context.Context, _ *struct{}) (*reply[wire.Keeping], error) {
	k := a.Store.Retention()
	out := wire.Keeping{RetentionDays: orNull(int(k.Period / (24 * time.Hour))), Exclude: append([]string{}, k.Excluded...), SettingsFile: k.Origin}
	hidings, err := a.Store.Hidings(ctx)
	if err == nil {
		out.Hidden = hiddenOf(hidings)
	} else if !errors.Is(err, session.ErrNoDatabase) {
		return nil, err
	}
	return &reply[wire.Keeping]{out}, nil
}

func hiddenOf(hidings []store.Hiding) *wire.Hidden {
	out := &wire.Hidden{By: make([]wire.Hiding, len(hidings))}
	for i, h := range hidings {
		at := h.DestroyAt.Seconds()
		out.By[i] = wire.Hiding{Setting: store.Setting(h.Folder), Folder: h.Folder, Sessions: h.Sessions, OnlyCopies: h.OnlyCopies, DestroyAt: at}
		out.Sessions, out.OnlyCopies = out.Sessions+h.Sessions, out.OnlyCopies+h.OnlyCopies
		if out.DestroyAt == nil || at < *out.DestroyAt {
			out.DestroyAt = &at
		}
	}
	return out
}

func (a *API) listHidden(ctx context.Context, _ *struct{}) (*reply[wire.HiddenList], error) {
	if err := needAdmin(ctx, "list the hidden sessions"); err != nil {
		return nil, err
	}
	hidden, err := a.Store.Hidden(ctx)
	if err != nil {
		return nil, err
	}
	return a.hiddenList(ctx, hidden)
}

func (a *API) pruneHidden(ctx context.Context, _ *struct{}) (*reply[wire.HiddenList], error) {
	if err := needAdmin(ctx, "destroy the hidden sessions"); err != nil {
		return nil, err
	}
	destroyed, err := a.Index.Prune(ctx)
	if err != nil {
		return nil, err
	}
	return a.hiddenList(ctx, destroyed)
}

func (a *API) hiddenList(ctx context.Context, hidden []store.Hidden) (*reply[wire.HiddenList], error) {
	doomed, err := a.Store.Doomed(ctx)
	if err != nil {
		return nil, err
	}
	out := wire.HiddenList{Sessions: make([]wire.HiddenSession, len(hidden)), Removing: len(doomed)}
	for i, h := range hidden {
		out.Sessions[i] = wire.HiddenSession{
			ID: h.ID, Client: h.Client, Title: h.Title, Directory: h.Directory, LastSeen: h.LastSeen.Seconds(),
			Setting: store.Setting(h.Folder), Folder: h.Folder, OnlyCopy: h.OnlyCopy, DestroyAt: h.DestroyAt.Seconds(),
		}
	}
	return &reply[wire.HiddenList]{out}, nil
}
