package api

import (
	"context"
	"errors"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func (a *API) getRetention(ctx context.Context, _ *struct{}) (*wire.Keeping, error) {
	retention := a.Store.Retention()
	out := wire.Keeping{RetentionDays: wire.OrNull(int(retention.Period / (24 * time.Hour))), Exclude: append([]string{}, retention.Excluded...), SettingsFile: retention.Origin}
	hidings, err := a.Store.Hidings(ctx)
	if err == nil {
		out.Hidden = hiddenOf(hidings)
	} else if !errors.Is(err, session.ErrNoDatabase) {
		return nil, err
	}
	return &out, nil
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

func (a *API) listHidden(ctx context.Context, _ *struct{}) (*wire.HiddenList, error) {
	hidden, err := a.Store.Hidden(ctx)
	if err != nil {
		return nil, err
	}
	return a.hiddenList(ctx, hidden)
}

func (a *API) pruneHidden(ctx context.Context, _ *struct{}) (*wire.HiddenList, error) {
	destroyed, err := a.Index.Prune(ctx)
	if err != nil {
		return nil, err
	}
	return a.hiddenList(ctx, destroyed)
}

func (a *API) hiddenList(ctx context.Context, hidden []store.Hidden) (*wire.HiddenList, error) {
	doomed, err := a.Store.Doomed(ctx)
	return &wire.HiddenList{Sessions: wire.List(hidden, hiddenSessionOf), Removing: len(doomed)}, err
}

func hiddenSessionOf(h store.Hidden) wire.HiddenSession {
	return wire.HiddenSession{
		ID: h.ID, Client: h.Client, Title: h.Title, Directory: h.Directory, LastSeen: h.LastSeen.Seconds(),
		Setting: store.Setting(h.Folder), Folder: h.Folder, OnlyCopy: h.OnlyCopy, DestroyAt: h.DestroyAt.Seconds(),
	}
}
